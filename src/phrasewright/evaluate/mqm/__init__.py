"""Error annotation by Multidimensional Quality Metrics (Lommel et al. 2014)."""
