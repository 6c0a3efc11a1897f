"""A translation proposed for an unknown word, with its evidence."""

from typing import Any, Literal, NamedTuple

type EvidenceType = Literal["analogy", "spelling", "compound", "relative", "transliteration", "known"]


class Candidate(NamedTuple):
    """A proposed translation `text` and its evidence. By `kind`, `source` and `target` contain:

    - analogy: A, B and C with `A : B = C : word`, and their translations, which give `text` likewise
    - spelling: a word and its translation, with `source : target = word : text`
    - compound: the word's two parts, and `text`, which joins their translations
    - relative: a word with the same stem, and its translation, which is `text`
    - transliteration: the word's letters, and what each became
    - known: the word, which is in the lexicon, and `text`
    """

    text: str
    probability: float
    kind: EvidenceType
    source: tuple[str, ...]
    target: tuple[str, ...]

    def reason(self, word: str) -> str:
        """Return the evidence for this translation of `word`, as one line."""
        if self.kind == "analogy":
            return "{} : {} = {} : {}, so {} : {} = {} : {}".format(
                *self.source, word, *self.target, self.text
            )
        if self.kind == "spelling":
            return f"{self.source[0]} : {self.target[0]} = {word} : {self.text}"
        if self.kind == "compound":
            return f"{' + '.join(self.source)}→{self.text}"
        return " ".join(f"{source}→{target}" for source, target in zip(self.source, self.target, strict=True))

    def as_dict(self) -> dict[str, Any]:
        """Return the fields as a JSON-serialisable dictionary."""
        return self._asdict() | {"source": list(self.source), "target": list(self.target)}
