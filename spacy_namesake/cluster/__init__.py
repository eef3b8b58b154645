"""Work that is split up: linking a folder of shards, and encoding, here or on Dask's workers."""
