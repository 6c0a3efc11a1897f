"""Unknown words by analogy (Langlais and Patry 2007), and names by transliteration."""
