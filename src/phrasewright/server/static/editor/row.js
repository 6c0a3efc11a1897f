// One segment in the list.
import { createElement, setChildren } from "../common/dom.js";
import { renderText } from "../common/text.js";

const STATES = {
  confirmed: ["✓", "Confirmed"],
  given: ["✓", "Translated in the file"],
  edited: ["•", "Edited, not confirmed"],
};

const AUTHORS = {
  person: "A draft in the file",
  memory: "A memory match in the file",
  machine: "A machine translation in the file",
};

/** Return the symbol for the segment's state and its description, or [] for a plain draft. */
function getStateLabel({ state, author, match }) {
  const percent = match && `${Math.floor(match)}%`;
  if (state === "unreviewed") return [percent || "○", `${AUTHORS[author]}, not confirmed`];
  return STATES[state] ?? (percent ? [percent, "Drafted from a match in the memory"] : []);
}

/** Return the spans of `segment` to highlight on `side` ("source" or "target"), by class name. */
export function getHighlightSpans(segment, side) {
  const isSource = side === "source";
  const errors = segment.marks.map((mark) => mark.error).filter((error) => error.in_source === isSource);
  return {
    warning:
      isSource || segment.isChecked !== false
        ? segment.findings.flatMap((finding) => finding[`${side}_spans`])
        : [],
    error: isSource || segment.text === segment.draft ? errors.map(({ start, end }) => [start, end]) : [],
  };
}

export const createRow = ({ number }) =>
  createElement(
    "div.row",
    { role: "listitem", "data-number": number },
    createElement("span.number", number),
    createElement("div.source"),
    createElement("div.target"),
    createElement("span.state"),
  );

/** Render `segment` into `row`. In the active row, `editorElements` replace the translation. */
export function renderRow(row, segment, engine, editorElements) {
  const [, source, target, state] = row.children;
  const [symbol, description] = getStateLabel(segment);
  const warnings = createElement(
    "ul.warnings",
    segment.findings.map(({ message }) => createElement("li", message)),
  );
  const sourceMarks = getHighlightSpans(segment, "source");
  row.className = `row ${segment.state}${editorElements ? " open" : ""}`;
  setChildren(
    state,
    symbol && createElement("span", { role: "img", title: description, "aria-label": description }, symbol),
  );
  // Rendering unchanged text again would clear the selection.
  if (source.renderedMarks !== (source.renderedMarks = JSON.stringify(sourceMarks))) {
    setChildren(source, renderText(segment.source, engine.source, sourceMarks));
  }
  if (!editorElements)
    setChildren(
      target,
      renderText(segment.text, engine.target, getHighlightSpans(segment, "target")),
      warnings,
    );
  else if (target.firstChild === editorElements[0]) target.querySelector(".warnings").replaceWith(warnings);
  else setChildren(target, editorElements[0], warnings, editorElements[1]);
}
