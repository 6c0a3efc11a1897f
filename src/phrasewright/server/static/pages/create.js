// The page that creates an engine from translation memories.
import { callApi, createEngineClient } from "../common/api.js";
import { createElement, createField, createForm } from "../common/dom.js";
import { createDropZone, createEncodingField } from "../common/files.js";
import { renderLayout } from "../common/layout.js";
import { getInputAttributes } from "../common/text.js";
import { MEMORY_FORMATS, waitForTraining } from "./progress.js";

export function createNewEnginePage({ serverInfo, signal }) {
  const progress = createElement("div");
  const createLanguageInput = (name) =>
    createElement(
      "input",
      getInputAttributes(null, { name, list: "languages", placeholder: "As the files say" }),
    );

  async function createEngine(data) {
    if (!data.get("files").name)
      throw new Error("An engine learns from your translations. Add at least one memory.");
    const initialStatus = await callApi("POST", "/engines", data);
    const callEngine = createEngineClient(initialStatus.name);
    const engine = await waitForTraining(callEngine, initialStatus, progress, signal);
    if (!signal.aborted) location.hash = createEngineClient(engine.name).getLink("/training");
  }

  const engineForm = createForm(
    "form.stack",
    createEngine,
    createField(
      "Name",
      createElement(
        "input",
        getInputAttributes(null, { name: "name", required: true, maxlength: 60, "data-first": true }),
      ),
    ),
    createDropZone("files", "Drop your translation memories here, or choose them", MEMORY_FORMATS),
    createElement(
      "div.columns",
      createField("From", createLanguageInput("source")),
      createField("To", createLanguageInput("target")),
    ),
    createElement(
      "datalist",
      { id: "languages" },
      serverInfo.languages.map(({ name }) => createElement("option", { value: name })),
    ),
    createEncodingField(),
    createElement("div.actions", createElement("button.main", "Create engine")),
  );
  const lead = "It learns from the translations that you already have.";
  return renderLayout(
    [["New engine"]],
    createElement(
      "main.page-content.narrow",
      createElement("h1", "Create an engine"),
      createElement("p.lead", lead),
      engineForm,
      progress,
    ),
  );
}
