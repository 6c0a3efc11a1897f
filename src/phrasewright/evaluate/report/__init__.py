"""One self-contained HTML page that compares systems."""
