"""Searches for short input sequences that reach the goal."""
