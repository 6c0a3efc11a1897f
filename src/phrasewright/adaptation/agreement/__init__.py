"""Inflect terms and make their neighbours agree, from the language model and the phrase table alone."""
