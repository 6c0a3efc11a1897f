"""Adaptation to the user's data for every backend: memory matches, terms and their agreement."""
