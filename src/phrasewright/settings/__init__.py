"""The validated settings of training, tuning and search."""
