"""Constraints on the fidelity of a draft: negations, units, content words and deleted text."""
