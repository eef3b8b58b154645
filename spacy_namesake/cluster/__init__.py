"""Work on Dask's workers."""
