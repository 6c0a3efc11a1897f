// Mark MQM errors by selecting a span of the engine's draft or, for an omission, of the source.
import { createButton, createElement, createField, setChildren, createForm } from "../common/dom.js";
import { createExportButtons } from "../common/files.js";
import { sliceCodePoints, toCodePointOffset, getInputAttributes } from "../common/text.js";

const getLeafName = (type) => type.split("/").at(-1);
// A textarea drops carriage returns, which would shift the offsets.
const replaceCarriageReturns = (text) => text.replaceAll("\r", " ");

export function createErrorsPanel({ callEngine, engine, serverInfo }, editor) {
  const list = createElement("ul.marks");
  const selectionLabel = createElement("small");
  let activeInput;

  // Not read-only, because a read-only textarea has no caret for keyboard selection.
  function createSelectableText(language) {
    const input = createElement(
      "textarea.fixed",
      getInputAttributes(language, {
        rows: 3,
        inputmode: "none",
        onbeforeinput: (event) => event.preventDefault(),
      }),
    );
    for (const name of ["select", "keyup", "mouseup"]) {
      input.addEventListener(
        name,
        () => (input.selectionStart < input.selectionEnd || activeInput === input) && showSelection(input),
      );
    }
    return input;
  }

  function showSelection(input) {
    activeInput = input;
    const text = input.value.slice(input.selectionStart, input.selectionEnd);
    setChildren(
      selectionLabel,
      text ? ["Selected: ", createElement("bdi.found", text)] : "Select the words that are wrong.",
    );
  }

  async function addMark(data) {
    const [start, end] = [activeInput.selectionStart, activeInput.selectionEnd].map((unit) =>
      toCodePointOffset(activeInput.value, unit),
    );
    const span = { start, end, in_source: activeInput === source, draft: editor.segment.draft };
    await editor.updateSegment("POST", "/marks", { ...Object.fromEntries(data), ...span });
    markForm.elements.comment.value = "";
    draft.focus();
  }

  function showMarks() {
    const { segment } = editor;
    if (draft.value !== replaceCarriageReturns(segment.draft)) load();
    const renderMark = ({ id, error }) =>
      createElement(
        "li",
        createElement(
          "div",
          createElement(
            "bdi.error",
            sliceCodePoints(error.in_source ? segment.source : segment.draft, [error.start, error.end]),
          ),
          createElement(
            "small",
            [getLeafName(error.type), error.severity, error.comment].filter(Boolean).join(" · "),
          ),
        ),
        createButton(
          "Remove",
          () => editor.updateSegment("DELETE", `/marks/${id}`).then(() => draft.focus()),
          ".secondary",
        ),
      );
    setChildren(list, segment.marks.map(renderMark));
  }

  function load() {
    source.value = replaceCarriageReturns(editor.segment.source);
    draft.value = replaceCarriageReturns(editor.segment.draft);
    showSelection(draft);
  }

  /** Focus the form, and copy the editor's selection if the draft contains that text. */
  function activate() {
    const { selectedText, input } = editor.translationInput;
    const start = input.value === draft.value ? input.selectionStart : draft.value.indexOf(selectedText);
    const isFound = selectedText && start >= 0;
    draft.setSelectionRange(isFound ? start : 0, isFound ? start + selectedText.length : 0);
    showSelection(draft);
    (isFound ? markForm.elements.type : draft).focus();
  }

  const [source, draft] = [createSelectableText(engine.source), createSelectableText(engine.target)];
  const groups = Map.groupBy(serverInfo.error_types, (type) => type.split("/")[0]);
  const renderOption = (value) =>
    createElement("option", { value, selected: value === "Accuracy/Mistranslation" }, getLeafName(value));
  const types = [...groups].map(([label, members]) =>
    createElement("optgroup", { label }, members.map(renderOption)),
  );
  const severities = serverInfo.severities.map((name) =>
    createElement("option", { selected: name === "minor" }, name),
  );
  const markForm = createForm(
    "form.stack",
    addMark,
    createField("Source", source),
    createField("The engine's draft", draft),
    selectionLabel,
    createElement(
      "div.columns",
      createField("Type", createElement("select", { name: "type" }, types)),
      createField("Severity", createElement("select", { name: "severity" }, severities)),
    ),
    createElement(
      "div.line",
      createElement(
        "input",
        getInputAttributes(null, { name: "comment", placeholder: "Comment", "aria-label": "Comment" }),
      ),
      createElement("button", "Mark error"),
    ),
  );
  editor.addEventListener("updated", showMarks);
  const exports = createExportButtons(callEngine, "All marks as", `${editor.path}/errors`, ["xlsx", "tsv"]);
  return { element: createElement("div.stack", markForm, list, exports), load, activate };
}
