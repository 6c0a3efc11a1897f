"""Learn how the user's translations are spaced, capitalised and quoted."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from phrasewright.corpus.vocabulary import UNKNOWN
from phrasewright.segments.language import Language
from phrasewright.segments.preprocessing import list_gaps
from phrasewright.text.casing import (
    CapitalisationContext,
    find_sentence_starts,
    is_capitalised,
    is_capitalised_by_default,
    iter_capitalisation_contexts,
)
from phrasewright.text.numbers_localiser import Conventions
from phrasewright.text.quotes import iter_quoted_spans
from phrasewright.text.spacing import (
    Boundary,
    Draft,
    SpacingRule,
    iter_boundaries,
    learn_spacing_rules,
    normalise_gap,
)
from phrasewright.text.typography import fold_tokens

_MIN_EXCEPTION_MARGIN = 3  # by which exceptions must outnumber the cases that follow the default rule


class Style(NamedTuple):
    """The typographic conventions of the user's translations. The field names are stored JSON keys."""

    spacing: list[SpacingRule]
    unusual_capitals: list[
        CapitalisationContext
    ]  # where the user's translations do the opposite of `is_capitalised_by_default`
    quotes: list[tuple[str, str]]  # opening and closing marks, most frequent first
    numbers: dict[str, Any]  # the fields of `Conventions`


DEFAULT_STYLE = Style([], [], [], {})


def learn_style(
    pairs: Iterable[tuple[str, str, list[tuple[int, int]]]],
    source: Language,
    target: Language,
    numbers: Conventions,
) -> Style:
    """Return the style of the translations in `pairs`, with the number conventions `numbers`.

    Each pair is a source text, a target text and the links between their tokens, excluding tags.
    """
    gaps: list[tuple[Boundary, str]] = []
    quotes: Counter[tuple[str, str]] = Counter()
    exception_margins: Counter[CapitalisationContext] = Counter()
    for source_text, target_text, links in pairs:
        source_tokens, _ = fold_tokens(source_text, source.tokenize_words(source_text))
        target_tokens = target.tokenize_words(target_text)
        draft = Draft(
            [token.text for token in target_tokens],
            [token.kind for token in target_tokens],
            [-1] * len(target_tokens),
        )
        for origin, target_index in reversed(links):
            draft.origins[target_index] = origin
        quotes.update(
            (draft.texts[first], draft.texts[last]) for first, last in iter_quoted_spans(draft.texts)
        )
        target_gaps = list_gaps(target_text, target_tokens)
        for index, boundary in iter_boundaries(draft, source_tokens, list_gaps(source_text, source_tokens)):
            gaps.append((boundary, normalise_gap(target_gaps[index])))
        starts = find_sentence_starts(draft.texts, draft.kinds, target.sentence_openers)
        for index, cue in zip(
            starts, iter_capitalisation_contexts(draft, starts, source_tokens, 0), strict=True
        ):
            word = draft.texts[index]
            if word.islower() or (is_capitalised(word) and target.get_lowercase_id(word) != UNKNOWN):
                exception_margins[cue] += 1 if word.islower() == is_capitalised_by_default(cue) else -1
    unusual_capitals = sorted(
        cue for cue, margin in exception_margins.items() if margin >= _MIN_EXCEPTION_MARGIN
    )
    return Style(
        learn_spacing_rules(gaps),
        unusual_capitals,
        [marks for marks, _ in quotes.most_common()],
        numbers._asdict(),
    )
