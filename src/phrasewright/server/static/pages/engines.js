// The list of engines.
import { createEngineClient } from "../common/api.js";
import { createElement } from "../common/dom.js";
import { renderLayout } from "../common/layout.js";
import { formatLanguagePair } from "../common/formatting.js";
import { isTraining } from "./progress.js";

function getStateLabel(engine) {
  if (isTraining(engine)) return "Training";
  return engine.problem ? "Cannot be opened" : engine.model ? "" : "Not trained";
}

export function createEngineListPage(engines, { serverInfo }) {
  const items = engines.map((engine, index) =>
    createElement(
      "li",
      createElement(
        "a.card",
        { href: createEngineClient(engine.name).getLink(), "data-first": !index },
        createElement("strong", createElement("bdi", engine.name)),
        createElement(
          "span.muted",
          [formatLanguagePair(engine), getStateLabel(engine)].filter(Boolean).join(" · "),
        ),
      ),
    ),
  );
  const heading = createElement(
    "div.heading",
    createElement("h1", "Engines"),
    serverInfo.home && createElement("a.button", { href: "#/new" }, "New engine"),
  );
  return renderLayout([], createElement("main.page-content", heading, createElement("ul.cards", items)));
}
