"""Find a negation that only one side of a pair has."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product, takewhile
from typing import TYPE_CHECKING

from phrasewright.checks.findings import Finding
from phrasewright.text.casing import SENTENCE_ENDS
from phrasewright.text.negation import CLAUSE_BOUNDARIES, Negation, NegationLexicon, Polarity
from phrasewright.text.tokens import Token, TokenKind

if TYPE_CHECKING:
    from phrasewright.adaptation.polarity import PolarityModel
    from phrasewright.engine.engine import Engine

_MAX_LITERAL_LENGTH = 16  # source tokens; a longer sentence often gains or loses a negation by rewording
# Distances between relative positions, from 0 to 1.
_MAX_IMPLICIT_DISTANCE = 0.3  # from a negation to a non-negator that translates it
_MAX_TRANSLATION_DISTANCE = 0.15  # between two such words that translate each other
_MAX_NEGATIVE_WORDS = 50  # on one side; pairing them takes quadratic time
_get_seed_lexicon = lru_cache(16)(NegationLexicon)


def check_negation(
    tokens: tuple[Sequence[Token], Sequence[Token]], languages: tuple[str, str], engine: Engine | None
) -> Iterator[Finding]:
    """Yield a finding if one side has a negation and no word of the other side can translate it.

    An `engine` adds the negators that it has learned, and the opposites that its phrase table shows.
    """
    polarity = engine.resources.adaptation.polarity if engine else None
    lexicons = (polarity.source, polarity.target) if polarity else tuple(map(_get_seed_lexicon, languages))
    sides = [[token for token in side if token.kind is not TokenKind.TAG] for side in tokens]
    texts = [[token.text for token in side] for side in sides]
    is_short = len(texts[0]) <= _MAX_LITERAL_LENGTH
    for side, other in ((0, 1), (1, 0)):
        negations = lexicons[side].find_negations(texts[side]) if lexicons[other].is_complete else []
        if not negations:
            continue
        has_negative_word = any(map(lexicons[other].classify, texts[other]))
        reversed_indices = (
            _find_opposites(polarity, texts, side) if polarity and not has_negative_word else []
        )
        copied = {text.lower() for text in texts[other] if not lexicons[other].classify(text)}
        explicit = [
            negation.indices[0]
            for negation in negations
            if _is_explicit(negation, texts[side], lexicons[side], is_short)
            and texts[side][negation.indices[0]].lower() not in copied
        ]
        limits = {
            negation.indices[0]
            for negation in negations
            if lexicons[side].is_comparative(texts[side], negation.indices[-1] + 1)
        }
        # "No more than" may become "at most", but "more than" alone reverses it.
        if limits and not any(
            lexicons[other].is_comparative(texts[other], index) for index in range(len(texts[other]))
        ):
            explicit = [index for index in explicit if index not in limits]
        unmatched = reversed_indices or _find_unmatched(
            explicit, (texts[side], texts[other]), (lexicons[side], lexicons[other]), is_short
        )
        if unmatched:
            yield _build_finding(sides[side], unmatched[-1], in_source=side == 0)


def _find_unmatched(
    explicit: Sequence[int],
    texts: tuple[Sequence[str], Sequence[str]],
    lexicons: tuple[NegationLexicon, NegationLexicon],
    is_short: bool,
) -> list[int]:
    """Return those of the `explicit` indices in `texts[0]` that no word of `texts[1]` translates.

    Words are paired by their relative position, so that "error" for "error" does not also account for "not".
    """
    polarities, other_polarities = (
        {
            index: lexicon.classify(text)
            for index, text in enumerate(side)
            if lexicon.classify(text) or lexicon.is_paraphrase(text)
        }
        for side, lexicon in zip(texts, lexicons, strict=True)
    )
    if not explicit or max(len(polarities), len(other_polarities)) > _MAX_NEGATIVE_WORDS:
        return [] if other_polarities else list(explicit)
    candidates = []
    for word_index, other_index in product(polarities, other_polarities):
        distance = abs((word_index + 0.5) / len(texts[0]) - (other_index + 0.5) / len(texts[1]))
        is_negator = other_polarities[other_index] >= Polarity.CONCORD
        if word_index in explicit and (is_negator or is_short or distance <= _MAX_IMPLICIT_DISTANCE):
            candidates.append((not is_negator, distance, word_index, other_index))
        elif (
            polarities[word_index] < Polarity.CONCORD
            and not is_negator
            and distance <= _MAX_TRANSLATION_DISTANCE
        ):
            candidates.append((True, distance, word_index, other_index))
    for _, _, word_index, other_index in sorted(candidates):
        if word_index in polarities and other_index in other_polarities:
            del polarities[word_index], other_polarities[other_index]
    unmatched = [index for index in explicit if index in polarities]
    if len(unmatched) == len(explicit):
        return unmatched
    # A list of "nor" clauses may have one negator in the translation, so only full negators are counted.
    return [index for index in unmatched if polarities[index] is Polarity.NEGATOR]


def _find_opposites(polarity: PolarityModel, texts: Sequence[Sequence[str]], side: int) -> list[int]:
    """Return the indices of the affixed words on `side` whose opposite is on the other side."""
    lexicon = (polarity.source, polarity.target)[side]
    return [
        index
        for index, word in enumerate(texts[side])
        if lexicon.strip_affix(word)
        and any(polarity.are_opposites(*((text, word) if side else (word, text))) for text in texts[1 - side])
    ]


def _is_explicit(negation: Negation, texts: Sequence[str], lexicon: NegationLexicon, is_short: bool) -> bool:
    """Return whether any faithful translation shows `negation`.

    In a long sentence that is not so for an affix, for "without", in a question, or in "not uncommon".
    """
    word = texts[negation.indices[0]]
    if len(negation.indices) == 1 and lexicon.is_expletive(word):
        return False
    following = texts[negation.indices[0] + 1 :]
    if negation.indices[0] and word.istitle() and "".join(following[:2]).lstrip(".")[:1].isdecimal():
        return False  # the abbreviation in "Amendment No 4"
    if is_short:
        return negation.is_required or lexicon.is_negated_adjective(word)
    final_mark = next((text for text in following if text in SENTENCE_ENDS), "")
    if any(map(lexicon.is_cancelling, takewhile(lambda text: text not in CLAUSE_BOUNDARIES, following))):
        return False
    is_weak = final_mark == "?" or (len(negation.indices) == 1 and lexicon.is_paraphrase(word))
    return negation.is_required and not is_weak


def _build_finding(tokens: Sequence[Token], index: int, in_source: bool) -> Finding:
    is_clitic = index > 0 and tokens[index - 1].end == tokens[index].start and tokens[index].text[0] in "'’"
    word = tokens[index - is_clitic : index + 1]
    text, spans = "".join(token.text for token in word), ((word[0].start, word[-1].end),)
    if in_source:
        return Finding("negation", f"The negation in “{text}” is missing from the translation.", spans)
    return Finding("negation", f"The negation in “{text}” is not in the source.", (), spans)
