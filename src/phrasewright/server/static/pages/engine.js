// One engine, with its tabs.
import { createElement } from "../common/dom.js";
import { renderLayout } from "../common/layout.js";
import { formatLanguagePair } from "../common/formatting.js";
import { createDocumentsTab } from "./documents.js";
import { createMemoryTab } from "./memory.js";
import { createTermsTab } from "./terms.js";
import { createToolsTab } from "./tools.js";
import { createTrainingTab } from "./training.js";

const TABS = {
  documents: ["Documents", createDocumentsTab],
  memory: ["Memory", createMemoryTab],
  terms: ["Terms", createTermsTab],
  training: ["Training", createTrainingTab],
  tools: ["Other tools", createToolsTab],
};

export async function createEnginePage(context, requestedTab) {
  const { callEngine, engine } = context;
  const names = engine.model ? Object.keys(TABS) : ["training"];
  const tab = names.includes(requestedTab) ? requestedTab : names[0];
  const links = names.map((name) =>
    createElement(
      "a",
      { href: callEngine.getLink(`/${name}`), "aria-current": name === tab && "page" },
      TABS[name][0],
    ),
  );
  const content = await TABS[tab][1](context).catch((error) =>
    createElement("p.error-message", error.message),
  );
  const heading = createElement(
    "div.heading",
    createElement("h1", createElement("bdi", engine.name)),
    createElement("span.muted", formatLanguagePair(engine)),
  );
  return renderLayout(
    [[engine.name]],
    createElement(
      "main.page-content",
      heading,
      createElement("nav.tabs", { "aria-label": "Engine" }, links),
      content,
    ),
  );
}
