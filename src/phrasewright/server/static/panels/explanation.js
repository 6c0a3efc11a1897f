// The explanation of the active segment's translation, with alternatives.
import { createButton, createElement, setChildren, keepLatestResult } from "../common/dom.js";
import { showNotice } from "../common/notices.js";
import {
  highlightText,
  renderOrigin,
  renderSegmentPair,
  getLanguageAttributes,
  toUtf16Offset,
} from "../common/text.js";
import { formatPercent } from "../common/formatting.js";
import { createAlignmentDiagram } from "./alignment-diagram.js";

const ORIGIN_DESCRIPTIONS = {
  table: "Learned from your memory.",
  copied: "Copied from the source.",
  memory: "The memory has this very segment.",
  match: "Taken from a similar segment.",
  correction: "Learned from a correction.",
  term: "The termbase requires it.",
  name: "The termbase says not to translate it.",
  message: "A message with plural forms, choices or links, translated in parts:",
  analogy: "A word that the memory lacks, guessed by analogy:",
  transliteration: "A word that the memory lacks, spelled out letter by letter:",
};

export function createExplanationPanel({ callEngine, engine }, editor) {
  const element = createElement("div.stack");
  const details = createElement("div.details", { "aria-live": "polite" });
  const fetchExplanation = keepLatestResult(({ source, context }) =>
    callEngine("POST", "/reasons", { source, context }).catch((error) => ({ error })),
  );
  const fetchExamples = keepLatestResult(({ source, target, segment }) =>
    callEngine("POST", "/examples", { source, target, segment }),
  );

  /** Replace with `text` the occurrence of `phrase` in the input that is nearest its offset in `draft`. */
  function replacePhrase(draft, phrase, text) {
    const [currentText, oldText, draftOffset] = [
      editor.translationInput.input.value,
      phrase.currentText ?? phrase.target,
      toUtf16Offset(draft, phrase.target_span[0]),
    ];
    const starts = [
      currentText.indexOf(oldText, draftOffset),
      currentText.lastIndexOf(oldText, draftOffset),
    ].filter((start) => start >= 0);
    if (!starts.length) return showNotice(`Your translation no longer has “${oldText}”.`);
    const [start] = starts.sort((a, b) => Math.abs(a - draftOffset) - Math.abs(b - draftOffset));
    editor.translationInput.insertText((phrase.currentText = text), start, start + oldText.length);
  }

  const renderSense = ({ word, probabilities, cues }) =>
    createElement(
      "p.muted",
      `Here “${word}” most likely means “${Object.keys(probabilities)[0]}”`,
      cues.length > 0 && `, because of “${cues.join("”, “")}”`,
      ".",
    );

  async function showPhrase(draft, phrase) {
    const alternatives = phrase.alternatives.map(({ text, probability }) =>
      createButton(
        [
          createElement("bdi", text),
          createElement("small", probability < 0.005 ? "<1%" : formatPercent(probability)),
        ],
        () => replacePhrase(draft, phrase, text),
        ".chip",
      ),
    );
    setChildren(
      details,
      createElement("p", ORIGIN_DESCRIPTIONS[phrase.origin]),
      phrase.segment === null &&
        phrase.evidence.map((line) => createElement("p.evidence", { dir: "auto" }, line)),
      phrase.senses.map(renderSense),
      alternatives.length > 0 && [createElement("h3", "Instead"), createElement("div.chips", alternatives)],
    );
    const hits = await fetchExamples(phrase);
    const items = hits?.map(({ segment, source_spans, target_spans }) =>
      createElement(
        "li.pair",
        renderSegmentPair(engine, segment, source_spans, target_spans),
        createElement("footer", renderOrigin(segment)),
      ),
    );
    if (items?.length) details.append(createElement("h3", "As in"), createElement("ul.pairs", items));
  }

  async function load() {
    const explanation = await fetchExplanation(editor.segment);
    if (!explanation) return;
    if (explanation.error) return setChildren(element, createElement("p.muted", explanation.error.message));
    const { text, phrases, alternatives } = explanation;
    const renderAlternative = (alternative) =>
      createElement(
        "li",
        createButton(
          highlightText(alternative),
          () => editor.translationInput.replaceText(alternative),
          ".alternative",
          getLanguageAttributes(engine.target),
        ),
      );
    setChildren(
      details,
      createElement("p.muted", "Choose a phrase to see where it came from, and its alternatives."),
    );
    setChildren(
      element,
      createAlignmentDiagram(phrases, engine, (phrase) => showPhrase(text, phrase)),
      details,
      alternatives.length > 0 &&
        createElement(
          "section",
          createElement("h3", "Other translations"),
          createElement("ul", alternatives.map(renderAlternative)),
        ),
    );
  }

  return { element, load, activate: () => element.querySelector("button:not([tabindex])")?.focus() };
}
