"""Checks on a source text, and on a translation against its source."""
