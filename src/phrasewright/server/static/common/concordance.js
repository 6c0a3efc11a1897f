// The concordance search, used by the memory tab and by the editor's search panel.
import { createButton, createElement, setChildren, createForm } from "./dom.js";
import { renderOrigin, renderSegmentPair, getInputAttributes } from "./text.js";
import { formatCount, formatNumber } from "./formatting.js";

const MAX_HITS = 40;
const MAX_TRANSLATIONS = 8;

/** Return the search widget. `renderAction(segment, refresh)` may return a button for each hit. */
export function createConcordance({ callEngine, engine }, renderAction = () => null) {
  const label = "A word or phrase, in either language";
  const input = createElement(
    "input",
    getInputAttributes(null, { type: "search", placeholder: label, "aria-label": label, required: true }),
  );
  const results = createElement("div", { "aria-live": "polite" });

  async function searchMemory(translatedAs = null, unfiltered = null) {
    const query = {
      phrase: input.value,
      limit: MAX_HITS,
      translated_as: translatedAs,
      side: unfiltered?.side,
    };
    const result = await callEngine("POST", "/concordance", query);
    const filterButtons = (unfiltered ??= result).translations
      .slice(0, MAX_TRANSLATIONS)
      .map(({ text, count }) => {
        const isActive = text === translatedAs;
        const toggleFilter = () => searchMemory(isActive ? null : text, unfiltered);
        return createButton(
          [createElement("bdi", text), createElement("small", formatNumber(count))],
          toggleFilter,
          ".chip",
          {
            "aria-pressed": String(isActive),
          },
        );
      });
    const hits = result.hits.map(({ segment, source_spans, target_spans }) =>
      createElement(
        "li.pair",
        renderSegmentPair(engine, segment, source_spans, target_spans),
        createElement("footer", renderOrigin(segment), renderAction(segment, searchMemory)),
      ),
    );
    const total = result.total
      ? `In ${formatCount(result.total, "segment")}.`
      : "The memory does not have it.";
    const hadFocus = results.contains(document.activeElement);
    setChildren(
      results,
      createElement("p.muted", total),
      createElement("div.chips", filterButtons),
      createElement("ul.pairs", hits),
    );
    if (hadFocus) (results.querySelector("[aria-pressed=true]") ?? input).focus();
  }

  const searchForm = createForm("form.line", () => searchMemory(), input, createElement("button", "Search"));
  return {
    element: createElement("div", searchForm, results),
    input,
    searchPhrase(phrase) {
      input.focus();
      if (!phrase) return;
      input.value = phrase;
      searchForm.requestSubmit();
    },
  };
}
