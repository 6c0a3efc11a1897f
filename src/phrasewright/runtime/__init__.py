"""Threads, processes, Dask, mapped files, the memory budget and progress reports."""
