"""What code coverage costs, and what it is worth to a pull request."""
