"""Optimization of the feature weights for BLEU on a dev set."""
