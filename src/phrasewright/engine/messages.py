"""Translate the message syntax of a segment: selections, enclosing markup, plural forms and escapes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from phrasewright.adaptation.context import AdaptationContext, TranslationRequest
from phrasewright.engine.phrases import build_whole_phrase
from phrasewright.engine.translation import Phrase, Translation
from phrasewright.formats.context import Context, SourceText
from phrasewright.segments.source import SourceSegment
from phrasewright.text.escapes import Edit, apply_edits, find_escape_edits
from phrasewright.text.message_format import has_structure

type TranslateBatch = Callable[[Sequence[SourceText]], list[Translation]]

_ORDINAL_COUNT = re.compile(r"\{\{? ?(?:plural\.)?count ?\}\}?(?=\.?[^\W\d])")


def needs_template(request: TranslationRequest) -> bool:
    """Return whether a segment is translated by `translate_template`, and not by the memory or one search."""
    if request.stored_translation is not None:
        return False
    text, context = request.segment.text, request.context
    return _has_parts(text, context) or (context.ordinal is not None and bool(_ORDINAL_COUNT.search(text)))


def _has_parts(text: str, context: Context) -> bool:
    return has_structure(text) or (context.is_java and "'" in text)


def translate_template(
    request: TranslationRequest,
    translate: TranslateBatch,
    adaptation: AdaptationContext,
    languages: Sequence[str],
) -> Translation:
    """Return the translation of a segment for which `needs_template` holds, from those of its parts."""
    text, context = request.segment.text, request.context
    if _has_parts(text, context):
        from phrasewright.documents.messages import MessageTemplate  # slow to import, and seldom needed

        template = MessageTemplate(text, languages, context)
        parts = translate(template.sources)
        render: Callable[[list[str]], str] = template.render
    else:
        parts, render = _translate_ordinal(text, context, translate)
    n_best_lists = [(part, *part.alternatives) for part in parts]
    candidates: dict[str, Translation] = {}
    # The n-th translation joins the n-th, or last, of each part.
    for rank in range(max(map(len, n_best_lists), default=1)):
        chosen = [n_best[min(rank, len(n_best) - 1)] for n_best in n_best_lists]
        joined = _join_parts(request.segment, render([part.text for part in chosen]), chosen, adaptation)
        candidates.setdefault(joined.text, joined)
    best, *alternatives = candidates.values()
    return replace(best, alternatives=tuple(alternatives))


def _translate_ordinal(
    text: str, context: Context, translate: TranslateBatch
) -> tuple[list[Translation], Callable[[list[str]], str]]:
    """Return the translation of `{count}th` as `4th`, and a function that restores the placeholder."""
    match, plain_context = _ORDINAL_COUNT.search(text), replace(context, ordinal=None)
    assert match is not None
    number = re.compile(rf"(?<!\d){context.ordinal}(?!\d)")
    [part] = translate([(_ORDINAL_COUNT.sub(str(context.ordinal), text, count=1), plain_context)])
    if len(number.findall(part.text)) != 1:  # it was spelled out, or the text has the same number
        return translate([(text, plain_context)]), "".join
    alternatives = tuple(
        alternative for alternative in part.alternatives if len(number.findall(alternative.text)) == 1
    )
    return [replace(part, alternatives=alternatives)], lambda texts: number.sub(match[0], texts[0])


def _join_parts(
    segment: SourceSegment, text: str, parts: Sequence[Translation], adaptation: AdaptationContext
) -> Translation:
    """Return the translation of `segment` as `text`, with the summed scores and features of `parts`."""
    names = parts[0].features if parts else ()
    features = {name: sum(part.features[name] for part in parts) for name in names}
    unknown_words = tuple(dict.fromkeys(word for part in parts for word in part.unknown_words))
    score = sum((part.score for part in parts), 0.0)

    # Added plural branches have no source span of their own, so the message is one phrase.
    evidence = tuple(dict.fromkeys(f"“{part.source}” as “{part.text}”" for part in parts))
    fields = {"features": features, "score": score, "evidence": evidence}
    build_phrases = partial(build_whole_phrase, adaptation.linker, segment, text, "message", **fields)
    return Translation(segment.text, text, score, features, unknown_words, build_phrases)


def finish_message(
    translation: Translation, request: TranslationRequest, adaptation: AdaptationContext
) -> Translation:
    """Return `translation` with the inflection of its plural form, and with syntax characters escaped."""
    edits = (
        []
        if translation.is_from_memory
        else find_escape_edits(translation.text, translation.source, request.context.is_java)
    )
    form = request.context.plural_form
    stored = request.match.segment if request.match and translation.is_from_memory else None
    if form is not None and not (stored and stored.context.plural_form == form):
        edits += adaptation.plural_agreement.find_edits(translation.text, form)
    if translation.alternatives:
        alternatives = (
            finish_message(alternative, request, adaptation) for alternative in translation.alternatives
        )
        translation = replace(translation, alternatives=tuple(alternatives))
    if not edits:
        return translation
    text = apply_edits(translation.text, edits)
    return replace(
        translation,
        text=text,
        _build_phrases=partial(_edit_phrases, translation, text, edits),
        alternatives=tuple(
            {
                alternative.text: alternative
                for alternative in translation.alternatives
                if alternative.text != text
            }.values()
        ),
        is_from_memory=False,
        match=None if stored else translation.match,  # it is no longer the stored translation
    )


def _edit_phrases(original: Translation, text: str, edits: Sequence[Edit]) -> tuple[Phrase, ...]:
    """Return the phrases of `original` with the spans that they have in the edited `text`."""

    def shift_offset(offset: int) -> int:
        return offset + sum(len(new) - (end - start) for start, end, new in edits if end <= offset)

    phrases = []
    for phrase in original.phrases:
        first, last = phrase.target_span
        replacements = {original.text[start:end]: new for start, end, new in edits if first <= start < last}
        span = shift_offset(first), shift_offset(last)
        tokens = tuple(replacements.get(token, token) for token in phrase.target_tokens)
        phrases.append(replace(phrase, target=text[slice(*span)], target_span=span, target_tokens=tokens))
    return tuple(phrases)
