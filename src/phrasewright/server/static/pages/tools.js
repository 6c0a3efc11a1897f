// Instructions for connecting other tools to this engine.
import { createElement } from "../common/dom.js";

const TOOLS = [
  ["OmegaT", "Under Preferences, Machine Translation, enable Apertium and give it this custom server."],
  ["Weblate", "Add Apertium APy with this address for translations, and tmserver for fuzzy matches."],
  ["LibreTranslate's clients", "Give this address as the instance. What they suggest teaches the engine."],
  [
    "Your own programs",
    ["The JSON API is described in ", createElement("a", { href: "/openapi.json" }, "OpenAPI"), "."],
  ],
];

export async function createToolsTab({ callEngine }) {
  const address = createElement("input", {
    readonly: true,
    value: callEngine.baseUrl,
    onfocus: () => address.select(),
  });
  return createElement(
    "div.stack",
    createElement(
      "label.field",
      createElement("span", "This engine's address"),
      address,
      createElement("small", "It works while Phrasewright is running."),
    ),
    createElement(
      "dl.plain",
      TOOLS.map(([tool, instructions]) => [createElement("dt", tool), createElement("dd", instructions)]),
    ),
  );
}
