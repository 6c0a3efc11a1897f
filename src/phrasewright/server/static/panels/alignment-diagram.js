// The phrase alignment diagram: source phrases, target phrases, and a line for each pair.
import { createButton, createElement } from "../common/dom.js";
import { highlightText, getLanguageAttributes } from "../common/text.js";

const SVG = "http://www.w3.org/2000/svg";

/** Return the diagram for `phrases`. A click on either side calls `onSelect(phrase)`. */
export function createAlignmentDiagram(phrases, engine, onSelect) {
  const lines = document.createElementNS(SVG, "svg");
  lines.ariaHidden = "true";
  const links = phrases.map((phrase) => {
    const line = lines.appendChild(document.createElementNS(SVG, "path"));
    const classSuffix = `.phrase.from-${phrase.origin}`;
    const link = { phrase, line };
    link.source = createButton(highlightText(phrase.source), () => selectLink(link), classSuffix, {
      ...getLanguageAttributes(engine.source),
      tabindex: -1,
    });
    link.target = createButton(
      highlightText(phrase.target || "∅"),
      () => selectLink(link),
      classSuffix,
      getLanguageAttributes(engine.target),
    );
    return link;
  });

  function selectLink(selectedLink) {
    for (const link of links) {
      link.source.ariaPressed = link.target.ariaPressed = String(link === selectedLink);
      link.line.classList.toggle("selected", link === selectedLink);
    }
    onSelect(selectedLink.phrase);
  }

  function drawLines() {
    const { top, width } = lines.getBoundingClientRect();
    for (const { source, target, line } of links) {
      const [from, to] = [source, target]
        .map((end) => end.getBoundingClientRect())
        .map((bounds) => bounds.top + bounds.height / 2 - top);
      line.setAttribute("d", `M0 ${from} C${width / 2} ${from} ${width / 2} ${to} ${width} ${to}`);
    }
  }

  const inSourceOrder = links.toSorted((a, b) => a.phrase.source_span[0] - b.phrase.source_span[0]);
  const diagram = createElement(
    "div.links",
    createElement(
      "div",
      inSourceOrder.map((link) => link.source),
    ),
    lines,
    createElement(
      "div",
      links.map((link) => link.target),
    ),
  );
  new ResizeObserver(drawLines).observe(diagram);
  return diagram;
}
