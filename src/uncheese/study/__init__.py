"""Drives a search with a runner inside a budget, and keeps what it finds."""
