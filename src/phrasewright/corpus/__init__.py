"""Integer-encoded corpora: vocabularies, sentences, word links, n-grams and cleaning."""
