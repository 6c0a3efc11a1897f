"""The stages from a semantic graph to a sentence."""
