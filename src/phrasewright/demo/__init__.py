"""The demo's data: a model-written memory of one invented product's manuals, and a new document."""

from pathlib import Path

MEMORY = Path(__file__).with_name("memory.tsv")
DOCUMENT = Path(__file__).with_name("document.en.txt")
SOURCE, TARGET = "en", "es"
