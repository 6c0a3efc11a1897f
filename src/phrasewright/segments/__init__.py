"""Preprocess a source segment, and postprocess a backend's words into text."""
