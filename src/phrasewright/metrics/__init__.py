"""Evaluation metrics for translations and word alignments."""
