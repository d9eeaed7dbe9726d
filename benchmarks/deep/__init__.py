"""Hunts through long levels of games that other people wrote, beside simple peers."""
