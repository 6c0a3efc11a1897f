"""N-gram language models: estimation, the packed model and its queries."""
