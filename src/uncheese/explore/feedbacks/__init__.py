"""The feedbacks, one to a file."""
