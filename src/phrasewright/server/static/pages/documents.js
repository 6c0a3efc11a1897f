// An engine's documents: upload, open and delete.
import { createButton, createElement, createForm } from "../common/dom.js";
import { createDropZone, createEncodingField, submitImmediately } from "../common/files.js";
import { requestConfirmation, showError } from "../common/notices.js";
import { formatDate, formatEffort, formatNumber } from "../common/formatting.js";

export async function createDocumentsTab({ callEngine, reload }) {
  async function uploadDocuments(data) {
    const files = data.getAll("file");
    const jobs = [];
    for (const file of files) {
      data.set("file", file);
      try {
        jobs.push(await callEngine("POST", "/jobs", data));
      } catch (error) {
        if (files.length === 1) throw error;
        showError(error);
      }
    }
    if (files.length === 1) location.hash = callEngine.getLink(`/jobs/${jobs[0].id}`);
    else await reload();
  }

  async function deleteJob(job) {
    const consequence =
      "Its text, edits and marks are erased. The segments that you confirmed stay in the memory.";
    if (!(await requestConfirmation(`Delete ${job.name}?`, consequence, "Delete"))) return;
    await callEngine("DELETE", `/jobs/${job.id}`);
    await reload();
  }

  const renderJob = (job) =>
    createElement(
      "li",
      createElement(
        "div",
        createElement("a", { href: callEngine.getLink(`/jobs/${job.id}`) }, createElement("bdi", job.name)),
        createElement("small", [formatDate(job.created), formatEffort(job)].filter(Boolean).join(" · ")),
      ),
      createElement(
        "div.done",
        createElement("progress", { value: job.done, max: job.segments, "aria-label": "Done" }),
        createElement("small", `${formatNumber(job.done)} of ${formatNumber(job.segments)} done`),
      ),
      createButton("Download", () => callEngine.download(`/jobs/${job.id}/file`), ".secondary", {
        "aria-label": `Download ${job.name}`,
      }),
      createButton("Delete", () => deleteJob(job), ".secondary", { "aria-label": `Delete ${job.name}` }),
    );
  const formats = "Word, XLIFF, PO, HTML, Markdown, SubRip, JSON or text";
  return createElement(
    "div.stack",
    createForm(
      "form.stack",
      uploadDocuments,
      createDropZone("file", "Drop a document to translate here, or choose one", formats, submitImmediately),
      createElement(
        "label.checkbox",
        createElement("input", { type: "checkbox", name: "retranslate" }),
        "Replace the unconfirmed translations in XLIFF and PO files with new drafts",
      ),
      createEncodingField(),
    ),
    createElement("ul.jobs", (await callEngine("GET", "/jobs")).map(renderJob)),
  );
}
