// Transient notices at the bottom of the window, and modal dialogs.
import { createButton, createElement, setChildren } from "./dom.js";

let timer;

/** Display `message`, for longer if it is long or has a `classSuffix`. */
export function showNotice(message, classSuffix = "") {
  const notice = document.getElementById("notice");
  setChildren(notice, message && createElement(`p${classSuffix}`, message));
  clearTimeout(timer);
  timer = setTimeout(() => setChildren(notice), (classSuffix ? 8000 : 2000) + 50 * message.length);
}

export const showError = (error) => showNotice(error.message, ".failure");

/** Open and return a modal dialog that is removed when it closes. */
export function openDialog(...children) {
  const element = createElement("dialog", children);
  element.addEventListener("close", () => element.remove());
  document.body.append(element);
  element.showModal();
  return element;
}

/** Ask `question` about an irreversible action, and resolve to whether the user confirms. */
export function requestConfirmation(question, consequence, confirmLabel) {
  return new Promise((resolve) => {
    const element = openDialog(
      createElement("h2", question),
      createElement("p", consequence),
      createElement(
        "div.actions",
        createButton("Cancel", () => element.close()),
        createButton(confirmLabel, () => element.close("yes"), ".danger"),
      ),
    );
    element.addEventListener("close", () => resolve(element.returnValue === "yes"));
  });
}
