"""Rule induction: turns what the models believe into a few readable boxes."""
