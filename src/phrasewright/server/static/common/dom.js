// DOM helpers. Elements are constructed, never parsed from HTML, so user text cannot inject markup.

const isProperties = (value) => value?.constructor === Object;
const flattenChildren = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Return an element for `selector` ("tag.class"). The first of `children` may be an attributes object. */
export function createElement(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(isProperties(children[0]) ? children.shift() : {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...flattenChildren(children));
  return element;
}

/** Replace the children of `element`, flattening arrays and skipping falsy values other than 0. */
export const setChildren = (element, ...children) => element.replaceChildren(...flattenChildren(children));

/** Return a button. `classSuffix` lists its classes, as in ".secondary". */
export const createButton = (label, onclick, classSuffix = "", attributes = {}) =>
  createElement(`button${classSuffix}`, { type: "button", onclick, ...attributes }, label);

/** Return `input` wrapped with its `label` and an optional `hint`. */
export const createField = (label, input, hint) =>
  createElement("label.field", createElement("span", label), input, hint && createElement("small", hint));

/** Return a form that displays errors from `submit`, and ignores submissions while one is pending. */
export function createForm(selector, submit, ...children) {
  const errorMessage = createElement("p.error-message", { role: "alert" });
  const element = createElement(selector, { autocomplete: "off" }, children, errorMessage);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    errorMessage.textContent = "";
    try {
      await submit(new FormData(element), element);
    } catch (error) {
      errorMessage.textContent = error.message;
    }
    element.ariaBusy = null;
  });
  return element;
}

/** Wrap the async `request` so that a call superseded by a later one resolves to undefined. */
export function keepLatestResult(request) {
  let latestCallId = 0;
  return async (...parameters) => {
    const callId = ++latestCallId;
    const result = await request(...parameters);
    return callId === latestCallId ? result : undefined;
  };
}
