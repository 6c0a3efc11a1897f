"""Language-independent classification of punctuation by Unicode name and category."""

import unicodedata
from functools import lru_cache

_CLAUSE_TYPES = (("QUESTION", "Int"), ("EXCLAMATION", "Exc"), ("ELLIPSIS", "Sus"), ("FULL STOP", "Dec"))


@lru_cache(1 << 12)
def get_clause_type(mark: str) -> str:
    """Return the clause type of a final `mark`: Dec, Int, Exc, Sus (suspended), Par (continued) or ""."""
    names = " ".join(unicodedata.name(character, "") for character in mark[:8])
    for word, clause_type in _CLAUSE_TYPES:
        if word in names:
            return "Sus" if clause_type == "Dec" and len(mark) > 1 else clause_type
    return "Par" if "COLON" in names else ""


@lru_cache(1 << 12)
def get_enclosure_type(mark: str) -> str:
    """Return Quote or Bracket if `mark` is paired punctuation, else an empty string."""
    name = unicodedata.name(mark[0], "")
    if any(word in name for word in ("QUOTATION", "APOSTROPHE", "GRAVE", "CORNER BRACKET")):
        return "Quote"
    return "Bracket" if unicodedata.category(mark[0]) in ("Ps", "Pe") or mark in ("<", ">") else ""
