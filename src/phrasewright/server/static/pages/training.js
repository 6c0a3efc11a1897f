// An engine's quality report, and the controls that retrain or delete it.
import { createButton, createElement, createForm } from "../common/dom.js";
import { createDropZone, createEncodingField } from "../common/files.js";
import { requestConfirmation, showNotice } from "../common/notices.js";
import { formatCount, formatDuration, formatDropped, formatPercent } from "../common/formatting.js";
import { MEMORY_FORMATS, waitForTraining, isTraining } from "./progress.js";

function renderQuality({ quality: quality }) {
  if (!quality)
    return createElement(
      "p",
      "Its quality was not measured. That takes a memory large enough to set some segments aside.",
    );
  const { unchanged, light, pairs, held_out, bleu, chrf } = quality;
  const categories = [
    ["none", unchanged, "needed no edit"],
    ["light", light, "needed a light edit"],
    [
      "more",
      Math.max(0, 100 - Math.round(100 * unchanged) - Math.round(100 * light)) / 100,
      "needed more work",
    ],
  ];
  const bars = categories.map(([className, fraction]) =>
    Object.assign(createElement(`span.${className}`), { style: `flex: ${fraction}` }),
  );
  const testSetDescription = `${formatCount(pairs, "segment")} ${held_out ? "of your memory that it had not learned from" : "of its test set"}`;
  return [
    createElement(
      "p.muted",
      `The engine translated ${testSetDescription}, and its drafts were compared with your translations.`,
    ),
    createElement("div.shares", { "aria-hidden": "true" }, bars),
    createElement(
      "ul.figures",
      categories.map(([className, fraction, label]) =>
        createElement(`li.${className}`, createElement("strong", formatPercent(fraction)), " ", label),
      ),
    ),
    createElement(
      "small",
      `A light edit changes at most a quarter of the words. Expect less on text that is unlike the memory. BLEU ${bleu.toFixed(1)}, chrF ${chrf.toFixed(1)}.`,
    ),
  ];
}

function renderLastTraining({ training }) {
  if (!training?.summary) return null;
  const { sizes, seconds, dropped, notes } = training.summary;
  const summaryText = `Learned from ${formatCount(sizes.pairs_trained_on ?? 0, "segment")} in ${formatDuration(seconds.Total)}.`;
  return createElement("p.muted", [summaryText, ...formatDropped(dropped), ...notes].join(" "));
}

export async function createTrainingTab({ callEngine, engine, signal, reload }) {
  const progress = createElement("div");
  let runningStatus = isTraining(engine) ? engine : null;

  async function trainEngine(data) {
    if (!data.get("files").name) data.delete("files");
    const initialStatus = runningStatus ?? (await callEngine("POST", "/training", data));
    runningStatus = null;
    await waitForTraining(callEngine, initialStatus, progress, signal);
    if (signal.aborted) return;
    showNotice("The engine is trained.");
    await reload();
  }

  async function deleteEngine() {
    const consequence =
      "Its memory, corrections, terms and documents are erased. Export first what you want to keep.";
    if (!(await requestConfirmation(`Delete the engine ${engine.name}?`, consequence, "Delete everything")))
      return;
    await callEngine("DELETE", "");
    location.hash = "#/";
  }

  const trainingForm = createForm(
    "form.stack",
    trainEngine,
    createDropZone("files", "Drop more translation memories here, or choose them", MEMORY_FORMATS),
    createEncodingField(),
    createElement(
      "div.actions",
      createElement("button", "Train again"),
      createElement("small", "With or without new files. You can go on working meanwhile."),
    ),
  );
  if (runningStatus) trainingForm.dispatchEvent(new Event("submit", { cancelable: true }));
  const documentsLink = createElement(
    "a.button.main",
    { href: callEngine.getLink("/documents") },
    "Translate a document",
  );
  return createElement(
    "div.stack",
    createElement("p.error-message", engine.problem ?? engine.training?.error),
    engine.model > 0 &&
      createElement(
        "section.box",
        createElement("div.heading", createElement("h2", "Quality"), documentsLink),
        renderQuality(engine),
      ),
    renderLastTraining(engine),
    (engine.source || runningStatus) && trainingForm,
    progress,
    createElement(
      "div.heading.last",
      createElement("small", "Kept in ", createElement("code", engine.folder)),
      engine.can_be_deleted && createButton("Delete this engine", deleteEngine, ".secondary"),
    ),
  );
}
