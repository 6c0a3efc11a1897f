// The memory's matches, the terms, and the warnings for the active segment's source.
import { renderTranslations } from "../common/concepts.js";
import { createButton, createElement, setChildren, keepLatestResult } from "../common/dom.js";
import { showNotice } from "../common/notices.js";
import { renderOrigin, renderSegmentPair, sliceCodePoints, getLanguageAttributes } from "../common/text.js";

export function createMatchesPanel({ callEngine, engine }, editor) {
  const element = createElement("div.stack");
  const fetchHints = keepLatestResult(({ source, context }) =>
    callEngine("POST", "/advice", { source, context }),
  );

  const renderMatch = ({ segment, percent, differences }) =>
    createElement(
      "li.pair",
      renderSegmentPair(
        engine,
        segment,
        differences.map((difference) => difference.stored_span),
      ),
      createElement(
        "footer",
        createElement("span.score", `${Math.floor(percent)}%`),
        renderOrigin(segment),
        createButton("Use", () => editor.translationInput.replaceText(segment.target), ".secondary"),
      ),
    );

  const renderTerm = (source, span, concept) =>
    createElement(
      "li",
      createElement("bdi", getLanguageAttributes(engine.source), sliceCodePoints(source, span)),
      renderTranslations(concept, engine.target, (text) =>
        createButton(text, () => editor.translationInput.insertText(text), ".chip", { title: "Insert" }),
      ),
      concept.definition && createElement("small", { dir: "auto" }, concept.definition),
    );

  async function load() {
    const { source } = editor.segment;
    const hints = await fetchHints(editor.segment);
    if (!hints) return;
    const { matches, terms, findings } = hints;
    const concepts = terms.flatMap(({ span, concepts }) =>
      concepts.map((concept) => renderTerm(source, span, concept)),
    );
    setChildren(
      element,
      terms.length > 0 &&
        createElement("section", createElement("h3", "Terms"), createElement("ul.found-terms", concepts)),
      createElement(
        "section",
        createElement("h3", "Memory"),
        matches.length
          ? createElement("ul.pairs", matches.map(renderMatch))
          : createElement("p.muted", "No segment is close to this one."),
      ),
      findings.length > 0 &&
        createElement(
          "section",
          createElement("h3", "In the source"),
          createElement(
            "ul.warnings",
            findings.map(({ message }) => createElement("li", message)),
          ),
        ),
    );
  }

  async function applyBestMatch() {
    const { segment } = editor;
    const { source, context } = segment;
    const [best] = (await callEngine("POST", "/advice", { source, context })).matches;
    if (!best) showNotice("No segment of the memory is close to this one.");
    else if (segment === editor.segment) editor.translationInput.replaceText(best.segment.target);
  }

  return { element, load, applyBestMatch };
}
