"""Estimate the phrase method's models from the memory."""
