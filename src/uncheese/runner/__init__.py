"""Plays runs: one on one game, many on supervised workers, or on a cluster."""
