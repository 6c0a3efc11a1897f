"""Find the runs of a Word document that are in a language other than the source.

Word derives language tags from the keyboard layout and the template, so many are wrong. A tag is trusted
only if it is not the document's default, and if a language identifier does not contradict it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

import regex

from phrasewright.documents.docx_language import qualify_name
from phrasewright.documents.scripts import ANY_LANGUAGE
from phrasewright.formats.xml import Element
from phrasewright.text.languages import get_base_language

_SAMPLE_LENGTH = 2000  # characters that the language identifier reads
_MAX_STYLE_DEPTH = 20  # of `basedOn` references, which can be cyclic
_EAST_ASIAN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_COMPLEX_SCRIPT = regex.compile(r"[\u0590-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")


class _Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall("{*}style")
        self._by_id = {style.get(qualify_name(style, "styleId")): style for style in styles}
        defaults = [] if root is None else root.findall("{*}docDefaults/{*}rPrDefault")
        defaults += [style for style in styles if style.get(qualify_name(style, "default")) in ("1", "true")]
        self.default_languages = {_get_direct_language(owner, "val") for owner in defaults}

    def get_language(self, run: Element, paragraph_style: Element | None) -> str:
        """Return the base language that `run` or its styles specify for its script, or "" if none does."""
        text = _get_text([run])
        attribute = (
            "eastAsia" if _EAST_ASIAN.search(text) else "bidi" if _COMPLEX_SCRIPT.search(text) else "val"
        )
        owners = (
            run,
            *self._iter_styles(run.find("{*}rPr/{*}rStyle")),
            *self._iter_styles(paragraph_style),
        )
        return next(filter(None, (_get_direct_language(owner, attribute) for owner in owners)), "")

    def _iter_styles(self, reference: Element | None) -> Iterator[Element]:
        """Yield the style that `reference` names, then the styles that it is based on."""
        for _ in range(_MAX_STYLE_DEPTH):
            style = (
                None if reference is None else self._by_id.get(reference.get(qualify_name(reference, "val")))
            )
            if style is None:
                return
            yield style
            reference = style.find("{*}basedOn")


def find_foreign_runs(
    paragraphs: Iterable[Element], styles_root: Element | None, source_languages: set[str]
) -> set[Element]:
    """Return the runs of `paragraphs` whose text is in none of the base languages `source_languages`."""
    if ANY_LANGUAGE in source_languages:
        return set()
    styles = _Styles(styles_root)
    accepted_languages = {
        "",
        "x",
        *source_languages,
        *styles.default_languages,
    }  # Word writes x-none for no language.
    spans: defaultdict[str, list[list[Element]]] = defaultdict(list)
    for paragraph in paragraphs:
        runs = [run for run in paragraph.iter("{*}r") if next(run.iterancestors("{*}p")) is paragraph]
        style = paragraph.find("{*}pPr/{*}pStyle")
        labels = ((styles.get_language(run, style), run) for run in runs if _get_text([run]))
        groups = [
            (language, [run for _, run in group])
            for language, group in groupby(
                labels, lambda label: "" if label[0] in accepted_languages else label[0]
            )
        ]
        texts = ["", *(_get_text(span) for _, span in groups), ""]
        for (language, span), before, text, after in zip(groups, texts, texts[1:], texts[2:], strict=False):
            if any(map(str.isalpha, text)) and not (
                _is_inside_word(before, text) or _is_inside_word(text, after)
            ):
                spans[language].append(span)
    return {
        run
        for language, language_spans in spans.items()
        if language
        and not _is_mislabeled(" ".join(map(_get_text, language_spans)), language, source_languages)
        for span in language_spans
        if not _is_mislabeled(_get_text(span), language, source_languages)
        for run in span
    }


def _get_text(runs: Iterable[Element]) -> str:
    return "".join(text.text or "" for run in runs for text in run.iterfind("{*}t"))


def _get_direct_language(owner: Element, attribute: str) -> str:
    element = owner.find("{*}rPr/{*}lang")
    return "" if element is None else get_base_language(element.get(qualify_name(element, attribute), ""))


def _is_inside_word(before: str, after: str) -> bool:
    """Return whether the boundary between two texts is inside a word of a script that uses spaces."""
    boundary = before[-1:] + after[:1]
    return len(boundary) == 2 and boundary.isalpha() and not _EAST_ASIAN.search(boundary)


def _is_mislabeled(text: str, language: str, source_languages: set[str]) -> bool:
    """Return whether `text`, which is tagged as `language`, is more likely in one of `source_languages`."""
    import py3langid  # Its model takes half a second to load.

    scores = dict(py3langid.rank(text[:_SAMPLE_LENGTH]))
    # A tag that the model lacks is contradicted only if a source language has the best score of all.
    threshold = scores.get(language, max(scores.values()))
    return any(scores[source] >= threshold for source in source_languages & scores.keys())
