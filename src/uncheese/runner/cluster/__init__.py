"""Plays runs on a Dask cluster. Only `tls` can be imported without Dask."""
