"""Tokens with offsets, protected spans, casing and spacing."""
