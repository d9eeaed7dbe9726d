"""The emitters, one to a file."""
