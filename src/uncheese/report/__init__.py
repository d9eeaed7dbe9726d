"""Says what a study found: in the terminal, as JSON, as a page and for CI."""
