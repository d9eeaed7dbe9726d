"""What every search has in common: how it asks for runs, and what it may spend."""
