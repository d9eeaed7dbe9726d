"""Turns hits into findings: reproduces, deduplicates, shrinks and measures them."""
