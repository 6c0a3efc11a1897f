"""Routes that translate, complete, explain and check text."""

from typing import Annotated, Any

from fastapi import APIRouter, Body

from phrasewright.checks.findings import Finding
from phrasewright.checks.translation import check_translation
from phrasewright.engine.concordance import Hit
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.server.parameters import MAX_ID, EngineDependency
from phrasewright.server.parameters import Segment as SegmentString
from phrasewright.server.parameters import Text as TextString
from phrasewright.workbench import hints
from phrasewright.workbench.limits import MAX_ALTERNATIVES, MAX_BATCH_TEXTS
from phrasewright.workbench.texts import TextTranslation, translate_texts

router = APIRouter(prefix="/engines/{engine}", tags=["Translating"])

Segment = Annotated[SegmentString, Body(embed=True)]
Text = Annotated[TextString, Body(embed=True)]


@router.post("/translate")
def translate_batch(
    handle: EngineDependency,
    texts: Annotated[list[TextString], Body(max_length=MAX_BATCH_TEXTS)],
    alternatives: Annotated[int, Body(ge=0, le=MAX_ALTERNATIVES)] = 0,
) -> list[TextTranslation]:
    """Return one translation for each of `texts`, in order."""
    return translate_texts(handle, texts, alternatives)


@router.post("/complete")
def complete_prefix(handle: EngineDependency, source: Segment, typed: Segment) -> dict[str, str]:
    """Return as `rest` the remainder of the best translation of `source` that starts with `typed`."""
    return {"rest": handle.engine.complete(source, typed)}


@router.post("/explain")
def explain_search(handle: EngineDependency, source: Segment) -> dict[str, Any]:
    """Return the phrases, links, features and options for `source`, as `explain --json` does."""
    return handle.engine.explain(source).as_dict()


@router.post("/reasons")
def explain_translation(
    handle: EngineDependency, source: Segment, context: Context = NO_CONTEXT
) -> hints.TranslationDetails:
    """Return the translation of `source`, with each phrase's origin, evidence and alternatives."""
    return hints.explain_translation(handle.engine, source, context)


@router.post("/examples")
def find_examples(
    handle: EngineDependency,
    source: Segment,
    target: Segment,
    segment: Annotated[int | None, Body(ge=1, le=MAX_ID)] = None,
) -> list[Hit]:
    """Return memory segments in which the phrase `source` is translated as `target`."""
    return hints.find_examples(handle, source, target, segment)


@router.post("/advice")
def collect_hints(
    handle: EngineDependency, source: Text, context: Context = NO_CONTEXT
) -> hints.SegmentHints:
    """Return the fuzzy matches, terms and warnings for `source`."""
    return hints.collect_hints(handle.engine, source, context)


@router.post("/check")
def check_segment(handle: EngineDependency, source: Text, target: Text) -> list[Finding]:
    """Return warnings about the numbers, tags, placeholders and terms of `target`, given `source`."""
    engine = handle.engine
    return check_translation(source, target, (engine.source, engine.target), engine)
