"""A package, so that no installed one called `tests`, such as RLCard's, hides this folder."""
