"""The public `Engine`, the translation pipeline, the training driver and the documented entry points."""
