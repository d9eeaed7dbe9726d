"""Exploring a game: what hunts, scans and checks share."""
