// The page on which a document is edited.
import { createButton, createElement, createForm } from "../common/dom.js";
import { renderLayout } from "../common/layout.js";
import { showNotice } from "../common/notices.js";
import { getInputAttributes } from "../common/text.js";
import { formatEffort, formatNumber } from "../common/formatting.js";
import { Panels } from "../panels/panels.js";
import { Editor } from "./editor.js";
import { registerShortcuts, showShortcuts } from "./shortcuts.js";

/** Return the editor for job `id`, opened at `requestedNumber` or the first unfinished segment. */
export async function createEditorPage(context, id, requestedNumber) {
  const { callEngine, engine, signal } = context;
  const path = `/jobs/${id}`;
  const job = await callEngine("GET", path);
  const editor = new Editor(context, job);
  const panels = new Panels(context, editor);
  const progressBar = createElement("progress", { max: job.segments, "aria-label": "Done" });
  const progressLabel = createElement("small.progress-label");
  const saveStatus = createElement("small.saved", { role: "status" });

  function showProgress(currentJob) {
    progressBar.value = currentJob.done;
    progressLabel.textContent = [
      `${formatNumber(currentJob.done)} of ${formatNumber(currentJob.segments)} done`,
      formatEffort(currentJob),
    ]
      .filter(Boolean)
      .join(" · ");
  }

  async function findSegment() {
    const text = query.value.trim();
    const explicitNumber = /^#\d+$/.test(text) && Math.max(1, Math.min(job.segments, Number(text.slice(1))));
    await editor.autosaver.flush();
    const segmentNumber =
      explicitNumber ||
      (await callEngine("POST", `${path}/find`, { after: editor.segment.number, text })).number;
    if (segmentNumber) await editor.openSegment(segmentNumber, { focus: Boolean(explicitNumber) });
    else showNotice("No source or edited translation has that.");
  }

  const query = createElement(
    "input",
    getInputAttributes(null, { type: "search", placeholder: "Find text, or #12", "aria-label": "Find" }),
  );
  const tools = createElement(
    "div.tools",
    createForm("form.line", findSegment, query),
    createButton("Keys", showShortcuts, ".secondary"),
    createButton("Download", () => editor.download(`${path}/file`), ".main"),
  );
  const languages = createElement(
    "div.row.languages",
    createElement("span"),
    [engine.source, engine.target].map(({ name, direction }) => createElement(`span.${direction}`, name)),
  );
  const footer = createElement(
    "footer.status-bar",
    progressBar,
    progressLabel,
    createButton("Effort table", () => editor.download(`${path}/effort?format=xlsx`), ".secondary"),
    saveStatus,
  );
  const content = createElement(
    "main.editor",
    createElement("div.document", languages, editor.rows.element, footer),
    panels.element,
  );
  const page = renderLayout([[engine.name, callEngine.getLink()], [job.name]], content, tools);

  showProgress(job);
  editor.autosaver.onStateChange = (state) => (saveStatus.textContent = state);
  editor.addEventListener("progresschange", async () => showProgress(await callEngine("GET", path)));
  registerShortcuts(editor, panels, query, signal);
  const initialNumber =
    requestedNumber >= 1 && requestedNumber <= job.segments
      ? requestedNumber
      : (await callEngine("POST", `${path}/find`, { after: 0 })).number;
  page.addEventListener("shown", () => editor.openSegment(initialNumber ?? 1));
  return page;
}
