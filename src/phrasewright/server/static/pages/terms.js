// An engine's termbase: add, search, delete, import and export.
import { createConceptForm, renderTranslations } from "../common/concepts.js";
import { createButton, createElement, setChildren, createForm, keepLatestResult } from "../common/dom.js";
import {
  createDropZone,
  createEncodingField,
  createExportButtons,
  submitImmediately,
} from "../common/files.js";
import { requestConfirmation, showNotice } from "../common/notices.js";
import { getLanguageAttributes, getInputAttributes } from "../common/text.js";
import { formatCount, formatDropped, formatNumber } from "../common/formatting.js";

export async function createTermsTab(context) {
  const { callEngine, engine } = context;
  const query = createElement(
    "input",
    getInputAttributes(null, { type: "search", placeholder: "Find a term", "aria-label": "Find a term" }),
  );
  const list = createElement("div");
  const searchTerms = keepLatestResult(() =>
    callEngine("GET", `/terms?query=${encodeURIComponent(query.value)}`),
  );

  async function deleteConcept(concept) {
    if (
      !(await requestConfirmation(
        `Delete “${concept.sources[0]}”?`,
        "The engine will no longer keep to this term.",
        "Delete",
      ))
    )
      return;
    await callEngine("DELETE", `/terms/${concept.id}`);
    await refreshList();
    query.focus();
  }

  const renderConcept = (concept) =>
    createElement(
      "tr",
      createElement(
        "td",
        createElement(
          "div.chips",
          getLanguageAttributes(engine.source),
          concept.sources.map((term) => createElement("span", term)),
        ),
      ),
      createElement("td", renderTranslations(concept, engine.target)),
      createElement("td.muted", { dir: "auto" }, concept.definition),
      createElement(
        "td",
        createButton("Delete", () => deleteConcept(concept), ".secondary", {
          "aria-label": `Delete ${concept.sources[0]}`,
        }),
      ),
    );

  async function refreshList() {
    const result = await searchTerms();
    if (!result) return;
    const { total, concepts } = result;
    const headerRow = createElement(
      "tr",
      [engine.source.name, engine.target.name, "Definition", ""].map((name) => createElement("th", name)),
    );
    const count =
      total > concepts.length
        ? `The first ${formatNumber(concepts.length)} of ${formatNumber(total)} terms.`
        : `${formatCount(total, "term")}.`;
    setChildren(
      list,
      total > 0 &&
        createElement(
          "table.terms",
          createElement("thead", headerRow),
          createElement("tbody", concepts.map(renderConcept)),
        ),
      createElement("p.muted", count),
    );
  }

  async function uploadGlossaries(data) {
    const { count, dropped } = await callEngine("POST", "/terms/files", data);
    showNotice([`Added ${formatCount(count, "term")}.`, ...formatDropped(dropped)].join(" "));
    await refreshList();
  }

  query.addEventListener("input", refreshList);
  await refreshList();
  return createElement(
    "div.stack",
    createElement("section.box", createConceptForm(context, refreshList)),
    createElement(
      "div.heading",
      query,
      createExportButtons(callEngine, "Export as", "/terms/file", ["tbx", "xlsx", "csv", "tsv"]),
    ),
    list,
    createForm(
      "form.stack",
      uploadGlossaries,
      createDropZone(
        "files",
        "Drop a glossary here, or choose one",
        "TBX, Excel, CSV or TSV",
        submitImmediately,
      ),
      createEncodingField(),
    ),
  );
}
