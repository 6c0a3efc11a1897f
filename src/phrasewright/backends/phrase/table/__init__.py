"""Phrase pairs: extraction, scoring, and the table that the decoder reads."""
