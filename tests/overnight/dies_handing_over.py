"""A Dask preload. The worker dies at the worst moment: a result is announced, but not fetched."""

import os


def dask_setup(worker):
    worker.handlers["get_data"] = lambda *arguments, **options: os._exit(1)
