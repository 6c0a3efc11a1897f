// The editor's keyboard shortcuts. Ctrl also matches ⌘.
import { createButton, createElement } from "../common/dom.js";
import { openDialog } from "../common/notices.js";

// [key combinations, description, handler]. Keys that TranslationInput handles have no handler.
const SHORTCUTS = [
  [["Enter", "Ctrl+Enter"], "Confirm, teach the engine, and go on", ({ editor }) => editor.confirmSegment()],
  [["Alt+↓"], "Next segment", ({ editor }) => editor.moveSelection(1)],
  [["Alt+↑"], "Previous segment", ({ editor }) => editor.moveSelection(-1)],
  [["Tab"], "Take the whole offer"],
  [["→"], "Take one word of it (← in right-to-left text)"],
  [["Shift+Enter"], "Break the line"],
  [
    ["Ctrl+,", "F8"],
    "Insert the next tag, or put a pair around the selection",
    ({ editor }) => editor.insertCode(),
  ],
  [["Ctrl+M"], "Take the best match", ({ panels }) => panels.panelsByName.matches.applyBestMatch()],
  [["Ctrl+D"], "Copy the source", ({ editor }) => editor.translationInput.replaceText(editor.segment.source)],
  [["Ctrl+U"], "Undo the confirmation", ({ editor }) => editor.unconfirmSegment()],
  [["Ctrl+J"], "Matches and terms", ({ panels }) => panels.activate("matches")],
  [["Ctrl+I"], "Why this translation", ({ panels }) => panels.activate("why")],
  [["Ctrl+K"], "Search the memory for the selection", ({ panels }) => panels.activate("search")],
  [["Ctrl+G"], "Add the selection as a term", ({ panels }) => panels.activate("term")],
  [["Ctrl+E"], "Mark the selection as an error", ({ panels }) => panels.activate("errors")],
  [["Ctrl+F"], "Find in the document", ({ query }) => query.select() ?? query.focus()],
  [
    ["Esc"],
    "Dismiss the offer, or go back to the translation",
    ({ editor }) => editor.translationInput.focus(),
  ],
  [["F1"], "This list", () => showShortcuts()],
];
const KEY_LABELS = { ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc" };

function getShortcutName({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // On a non-Latin layout, such as Arabic or Russian, a key is identified by its physical code.
  const isOtherScript = key.length === 1 && key > "\u024f";
  const baseKey = isOtherScript
    ? code.replace("Key", "").replace("Comma", ",")
    : key.length === 1
      ? key.toUpperCase()
      : key;
  return [
    (ctrlKey || metaKey) && "Ctrl",
    altKey && "Alt",
    shiftKey && "Shift",
    KEY_LABELS[baseKey] ?? baseKey,
  ]
    .filter(Boolean)
    .join("+");
}

/** Handle the shortcuts until `signal` aborts. `query` is the search input. */
export function registerShortcuts(editor, panels, query, signal) {
  function handleKeyDown(event) {
    if (!event.key || event.defaultPrevented || event.isComposing || !editor.segment) return;
    const name = getShortcutName(event);
    const action = SHORTCUTS.find(([names]) => names.includes(name))?.[2];
    if (
      !action ||
      document.querySelector("dialog") ||
      (name === "Enter" && event.target !== editor.translationInput.input)
    )
      return;
    event.preventDefault();
    // Key repeat must not confirm unread segments.
    if (!(event.repeat && event.key === "Enter")) action({ editor, panels, query });
  }
  addEventListener("keydown", handleKeyDown, { signal });
}

export function showShortcuts() {
  const rows = SHORTCUTS.map(([names, description]) => [
    createElement(
      "dt",
      names.map((name) => createElement("kbd", name)),
    ),
    createElement("dd", description),
  ]);
  const element = openDialog(
    createElement("h2", "Keys"),
    createElement("dl.keys", rows),
    createElement(
      "div.actions",
      createButton("Close", () => element.close()),
    ),
  );
}
