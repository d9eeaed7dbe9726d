"""The default hunt beside the paper's method and random play."""
