"""The Translate Toolkit's tmserver, through which Weblate gets fuzzy matches."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from starlette.convertors import PathConvertor, register_url_convertor

from phrasewright.server.parameters import Text
from phrasewright.server.protocols.scope import SelectorDependency
from phrasewright.settings.search import MIN_MATCH_PERCENT
from phrasewright.workbench.errors import NotFoundError


class _MultilineConvertor(PathConvertor):
    regex = "(?s:.*)"  # a segment may contain slashes and line breaks


register_url_convertor("lines", _MultilineConvertor())
router = APIRouter(tags=["tmserver"])


@router.get("/languages/")
def list_language_codes(selector: SelectorDependency) -> dict[str, list[str]]:
    """Return the supported source and target language codes."""
    return {
        name: list(dict.fromkeys(pair[side].lower().replace("-", "_") for pair in selector.list_pairs()))
        for side, name in enumerate(("sourceLanguages", "targetLanguages"))
    }


@router.get("/{source}/{target}/unit/{text:lines}")
def find_matches(
    selector: SelectorDependency,
    source: str,
    target: str,
    text: Text,
    min_similarity: Annotated[int, Query(ge=0, le=100)] = 50,
    max_candidates: Annotated[int, Query(ge=1, le=100)] = 5,
) -> list[dict[str, Any]]:
    """Return the fuzzy matches for `text`, or none if no engine translates `source` to `target`."""
    try:
        engine = selector.find_engine(source, target).engine
    except NotFoundError:
        return []
    return [
        {"source": match.segment.source, "target": match.segment.target, "quality": int(match.percent)}
        for match in engine.matches(text, least=max(min_similarity, MIN_MATCH_PERCENT), limit=max_candidates)
    ]
