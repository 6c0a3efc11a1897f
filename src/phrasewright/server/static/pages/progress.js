// Polling and display of training progress.
import { createElement, setChildren } from "../common/dom.js";

const POLL_MILLISECONDS = 300;

export const MEMORY_FORMATS = "TMX, XLIFF, PO, Excel, CSV, TSV, or two line-aligned text files";
export const isTraining = (engine) => ["waiting", "running"].includes(engine.training?.state);

function renderProgress({ state, stages }) {
  const rows = Object.entries(stages).map(([stage, fraction]) =>
    createElement(
      "li",
      createElement("span", stage),
      createElement("progress", { value: fraction, "aria-label": stage }),
    ),
  );
  return createElement(
    "section.box",
    createElement("h2", state === "waiting" ? "Waiting for its turn" : "Training"),
    createElement(
      "p.muted",
      "This takes from seconds to a few minutes, and the very first time longer. You may leave this page.",
    ),
    createElement("ul.stages", rows),
  );
}

/** Show progress in `container` until training ends. Return the engine's status, or throw its error. */
export async function waitForTraining(callEngine, engine, container, signal) {
  try {
    while (isTraining(engine) && !signal.aborted) {
      setChildren(container, renderProgress(engine.training));
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      engine = await callEngine("GET", "");
    }
  } finally {
    setChildren(container);
  }
  if (engine.training?.error) throw new Error(engine.training.error);
  return engine;
}
