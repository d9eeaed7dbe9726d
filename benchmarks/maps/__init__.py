"""Measures the default way of mapping, beside other ways."""
