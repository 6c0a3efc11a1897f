// The tabs beside the document. A panel has an `element`, and optionally `load()`, called when the active
// segment or the engine changes, and `activate(selection)`, called when the user selects the panel.
import { createConceptForm } from "../common/concepts.js";
import { createConcordance } from "../common/concordance.js";
import { createButton, createElement, setChildren } from "../common/dom.js";
import { createErrorsPanel } from "./errors.js";
import { createMatchesPanel } from "./matches.js";
import { createExplanationPanel } from "./explanation.js";

const LABELS = { matches: "Matches", why: "Why", search: "Search", term: "Add term", errors: "Errors" };

function createSearchPanel(context) {
  const { element, searchPhrase } = createConcordance(context);
  return { element, activate: ({ source, target }) => searchPhrase(source || target) };
}

function createTermPanel(context, editor) {
  const element = createConceptForm(context, () => {
    editor.notifyEngineChange();
    editor.translationInput.focus();
  });
  function activate({ source, target }) {
    const { sources, targets } = element.elements;
    sources.value = source || sources.value;
    targets.value = target || targets.value;
    (sources.value ? targets : sources).focus();
  }
  return { element, activate };
}

export class Panels {
  #activeName = "matches";

  constructor(context, editor) {
    this.editor = editor;
    const factories = {
      matches: createMatchesPanel,
      why: createExplanationPanel,
      search: createSearchPanel,
      term: createTermPanel,
      errors: createErrorsPanel,
    };
    this.panelsByName = Object.fromEntries(
      Object.entries(factories).map(([name, createPanel]) => [name, createPanel(context, editor)]),
    );
    // Clicking a tab must preserve the text selection.
    const createTab = (name) =>
      createButton(LABELS[name], () => this.activate(name), "", {
        name,
        onmousedown: (event) => event.preventDefault(),
      });
    this.tabs = createElement("nav.tabs", { "aria-label": "Panels" }, Object.keys(LABELS).map(createTab));
    this.body = createElement("div.panel");
    this.element = createElement("aside.panels", this.tabs, this.body);
    this.#showPanel(this.#activeName);
    for (const name of ["opened", "enginechange"])
      editor.addEventListener(name, () => this.panelsByName[this.#activeName].load?.());
  }

  async activate(name) {
    const [panel, selection] = [this.panelsByName[name], this.editor.getSelectedText()];
    this.#showPanel(name);
    await panel.load?.();
    if (panel.activate) panel.activate(selection);
    else panel.element.querySelector("button")?.focus();
  }

  #showPanel(name) {
    this.#activeName = name;
    for (const tab of this.tabs.children) tab.ariaCurrent = tab.name === name ? "true" : null;
    setChildren(this.body, this.panelsByName[name].element);
  }
}
