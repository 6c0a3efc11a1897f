// Controls for uploading and exporting files.
import { createButton, createElement, createField, setChildren } from "./dom.js";
import { getInputAttributes } from "./text.js";

/** Return a file input that accepts drops. Files accumulate, unless `onSelect(form, clear)` clears them. */
export function createDropZone(name, label, hint, onSelect) {
  const input = createElement("input.visually-hidden", { type: "file", name, multiple: true });
  const list = createElement("ul.selected");
  const zone = createElement(
    "label.drop",
    input,
    createElement("strong", label),
    createElement("small", hint),
  );
  let selectedFiles = [];

  function setFiles(files) {
    selectedFiles = files;
    const transfer = new DataTransfer();
    for (const file of files) transfer.items.add(file);
    input.files = transfer.files;
    const createRemoveButton = (file) =>
      createButton("Remove", () => setFiles(selectedFiles.filter((other) => other !== file)), ".secondary", {
        "aria-label": `Remove ${file.name}`,
      });
    setChildren(
      list,
      files.map((file) => createElement("li", createElement("bdi", file.name), createRemoveButton(file))),
    );
  }

  function addFiles(files) {
    setFiles([...selectedFiles.filter((old) => !files.some((file) => file.name === old.name)), ...files]);
    if (onSelect && files.length) onSelect(input.form, () => setFiles([]));
  }

  input.addEventListener("change", () => addFiles([...input.files]));
  input.addEventListener("cancel", () => setFiles(selectedFiles));
  zone.addEventListener("dragover", () => zone.classList.add("dragover"));
  zone.addEventListener("dragleave", () => zone.classList.remove("dragover"));
  zone.addEventListener("drop", (event) => {
    zone.classList.remove("dragover");
    addFiles([...event.dataTransfer.files]);
  });
  return createElement("div.files", zone, list);
}

/** Submit `form` and `clear` its files. Pass this as the `onSelect` of `createDropZone`. */
export function submitImmediately(form, clear) {
  form.requestSubmit();
  clear();
}

export const createEncodingField = () =>
  createElement(
    "details.advanced",
    createElement("summary", "Old files whose letters come out wrong"),
    createField(
      "Encoding",
      createElement("input", getInputAttributes(null, { name: "encoding", placeholder: "cp1251" })),
    ),
  );

/** Return a button for each of `formats` that downloads `path` in that format. */
export const createExportButtons = (callEngine, label, path, formats) =>
  createElement(
    "div.exports",
    createElement("span", label),
    formats.map((format) =>
      createButton(
        format.toUpperCase(),
        () => callEngine.download(`${path}?format=${format}`),
        ".secondary",
        {
          "aria-label": `${label} ${format.toUpperCase()}`,
        },
      ),
    ),
  );
