"""Third-party HTTP protocols that existing translation tools support."""
