"""Players choose the moves of a run inside the worker, from the plain data in its request."""
