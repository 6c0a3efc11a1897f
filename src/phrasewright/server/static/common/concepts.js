// Termbase concepts: the form that adds one, and the list of its translations.
import { createElement, createField, createForm } from "./dom.js";
import { showNotice } from "./notices.js";
import { getLanguageAttributes, getInputAttributes } from "./text.js";

const splitTerms = (text) => text.split(/[;؛；]/).filter((term) => term.trim());

/** Return a form that adds a concept and then calls `onAdded`. */
export function createConceptForm({ callEngine, engine }, onAdded) {
  async function addConcept(data, element) {
    const concept = await callEngine("POST", "/terms", {
      sources: splitTerms(data.get("sources")),
      targets: splitTerms(data.get("targets")),
      forbidden: splitTerms(data.get("forbidden")),
      definition: data.get("definition"),
      do_not_translate: data.has("keep"),
    });
    element.reset();
    showNotice(`“${concept.sources[0]}” is in the termbase. The engine uses it from now on.`);
    await onAdded();
  }
  return createForm(
    "form.concept",
    addConcept,
    createField(
      engine.source.name,
      createElement("input", getInputAttributes(engine.source, { name: "sources", required: true })),
    ),
    createField(
      engine.target.name,
      createElement("input", getInputAttributes(engine.target, { name: "targets" })),
    ),
    createField(
      "Never translate as",
      createElement("input", getInputAttributes(engine.target, { name: "forbidden" })),
    ),
    createField("Definition", createElement("input", getInputAttributes(null, { name: "definition" }))),
    createElement(
      "div.actions",
      createElement("button.main", "Add term"),
      createElement(
        "label.checkbox",
        createElement("input", { type: "checkbox", name: "keep" }),
        "Do not translate",
      ),
      createElement("small", "Separate synonyms with semicolons, the preferred one first."),
    ),
  );
}

/** Return the target terms of `concept`. `renderTerm(term)` creates the node for each allowed term. */
export const renderTranslations = (concept, language, renderTerm = (term) => createElement("span", term)) =>
  createElement(
    "div.chips",
    getLanguageAttributes(language),
    concept.do_not_translate && createElement("small", { lang: "en" }, "Do not translate"),
    concept.targets.map(renderTerm),
    concept.forbidden.map((term) => createElement("del", { title: "Forbidden" }, term)),
  );
