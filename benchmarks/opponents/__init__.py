"""Public games with a built-in opponent, for `benchmarks/referee/audit.py`."""
