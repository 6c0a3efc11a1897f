// An engine's memory: the concordance, the latest corrections, and export.
import { createConcordance } from "../common/concordance.js";
import { createButton, createElement, setChildren } from "../common/dom.js";
import { createExportButtons } from "../common/files.js";
import { requestConfirmation, showNotice } from "../common/notices.js";
import { renderSegmentPair } from "../common/text.js";
import { formatCount, formatDate } from "../common/formatting.js";

export async function createMemoryTab(context) {
  const { callEngine, engine } = context;
  const sizeLabel = createElement("span.muted");
  const corrections = createElement("ul.pairs");

  async function undoCorrection(segment) {
    await callEngine("POST", "/undo", { segment: segment.id });
    showNotice("The engine has forgotten that correction.");
    await refreshOverview();
    (corrections.querySelector("button") ?? search.input).focus();
  }

  async function deleteSegment(segment, repeatSearch) {
    const consequence = "It stops matching at once. The engine forgets its phrases at the next training.";
    if (!(await requestConfirmation("Delete this segment from the memory?", consequence, "Delete"))) return;
    await callEngine("DELETE", `/memory/${segment.id}`);
    await Promise.all([repeatSearch(), refreshOverview()]);
  }

  async function refreshOverview() {
    const memory = await callEngine("GET", "/memory");
    sizeLabel.textContent = `${formatCount(memory.segments, "segment")}, with ${formatCount(memory.corrections, "correction")}`;
    const items = memory.latest.map((segment) =>
      createElement(
        "li.pair",
        renderSegmentPair(engine, segment),
        createElement(
          "footer",
          createElement("small", formatDate(segment.date)),
          createButton("Undo", () => undoCorrection(segment), ".secondary"),
        ),
      ),
    );
    setChildren(
      corrections,
      items.length ? items : createElement("li.muted", "None yet. Each segment that you confirm is one."),
    );
  }

  const search = createConcordance(context, (segment, repeatSearch) =>
    createButton("Delete", () => deleteSegment(segment, repeatSearch), ".secondary"),
  );
  await refreshOverview();
  return createElement(
    "div.stack.wide",
    createElement(
      "div.heading",
      sizeLabel,
      createExportButtons(callEngine, "Export as", "/memory/file", ["tmx", "xlsx", "csv", "tsv", "po"]),
    ),
    search.element,
    createElement("section", createElement("h2", "Latest corrections"), corrections),
  );
}
