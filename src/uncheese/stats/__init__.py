"""Rates, intervals and sequential tests that stay valid whenever the runs stop."""
