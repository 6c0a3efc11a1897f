"""Conversion between the phrase model and the files of the Moses toolkit."""
