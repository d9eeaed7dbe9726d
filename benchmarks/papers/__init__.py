"""Both papers' experiments. docs/papers.md sets the results beside their claims."""
