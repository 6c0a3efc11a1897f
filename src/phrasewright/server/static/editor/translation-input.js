// The textarea for a translation, with inline completion.
// A mirror of the text behind the textarea sets its height, and displays highlights and the completion.
import { createElement, setChildren } from "../common/dom.js";
import { highlightText, getLanguageAttributes, getInputAttributes } from "../common/text.js";
import { getHighlightSpans } from "./row.js";

const MAX_COMPLETION_LENGTH = 5000; // the server's limit, in characters
const WORD = /^\s*(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\S+)/u;

export class TranslationInput {
  #completion = null; // { typed, rest }
  #isRequestPending = false;
  #needsRequest = false;

  constructor(callEngine, language, onInput) {
    Object.assign(this, {
      callEngine,
      forwardKey: language.direction === "rtl" ? "ArrowLeft" : "ArrowRight",
      language,
    });
    this.input = createElement("textarea", getInputAttributes(language, { rows: 1 }));
    this.mirror = createElement("div.mirror", { ...getLanguageAttributes(language), "aria-hidden": "true" });
    this.hint = createElement("div.hint", { "aria-live": "polite" });
    this.preview = createElement("div.text.preview", {
      ...getLanguageAttributes(language),
      "aria-hidden": "true",
    });
    this.element = createElement(
      "div",
      createElement("div.translation-input", this.mirror, this.input),
      this.preview,
    );
    this.input.addEventListener("input", (event) => {
      this.#advanceCompletion();
      onInput(this.input.value);
      if (!event.isComposing) this.#requestCompletion();
    });
    this.input.addEventListener("compositionend", () => this.#requestCompletion());
    this.input.addEventListener("keydown", (event) => this.#handleKeyDown(event));
    for (const name of ["keyup", "click", "blur"])
      this.input.addEventListener(name, () => this.#dismissStaleCompletion());
  }

  get selectedText() {
    return this.input.value.slice(this.input.selectionStart, this.input.selectionEnd);
  }

  loadSegment(segment) {
    this.#setCompletion(null);
    this.#needsRequest = false;
    this.input.ariaLabel = `Translation of segment ${segment.number}`;
    this.input.ariaDescription = segment.source;
    this.input.value = segment.text;
    this.segment = segment;
  }

  renderSegment(segment) {
    if (this.input.value !== segment.text.replace(/\r\n?/g, "\n")) {
      const isAllSelected = this.selectedText && this.selectedText === this.input.value;
      this.loadSegment(segment);
      if (isAllSelected) this.input.setSelectionRange(0, this.input.value.length); // preserves select-all
    }
    this.#render();
  }

  focus() {
    this.input.focus({ preventScroll: true });
  }

  /** Replace the range from `start` to `end` (default: the selection) with `text`, as an undoable edit. */
  insertText(text, start = this.input.selectionStart, end = this.input.selectionEnd) {
    this.focus();
    this.input.setSelectionRange(start, end);
    document.execCommand("insertText", false, text);
  }

  replaceText(text) {
    this.insertText(text, 0, this.input.value.length);
  }

  get #prefix() {
    const { value, selectionStart, selectionEnd } = this.input;
    return selectionStart === selectionEnd && document.activeElement === this.input
      ? value.slice(0, selectionStart)
      : null;
  }

  get #isAtEnd() {
    return this.#prefix === this.input.value;
  }

  /** Request a completion. Calls made while a request is pending are coalesced into one more. */
  async #requestCompletion() {
    this.#needsRequest = true;
    if (this.#isRequestPending) return;
    this.#isRequestPending = true;
    while (this.#needsRequest) {
      this.#needsRequest = false;
      const [typed, { source }] = [this.#prefix, this.segment];
      const suffix = this.input.value.slice(typed?.length);
      const isInWord = /[\p{L}\p{M}]$/u.test(typed) && /^[\p{L}\p{M}]/u.test(suffix);
      if (typed === null || isInWord || Math.max(typed.length, source.length) > MAX_COMPLETION_LENGTH)
        continue;
      // Errors are ignored: completion is optional, and autosave reports an unreachable server.
      const { rest } = await this.callEngine("POST", "/complete", { source, typed }).catch(() => ({}));
      if (typed !== this.#prefix || source !== this.segment.source) continue;
      this.#setCompletion(rest?.trim() && rest.trim() !== suffix.trim() ? { typed, rest } : null);
      this.#render();
    }
    this.#isRequestPending = false;
  }

  /** Keep the remainder of the completion if the typed text matches its start, or else clear it. */
  #advanceCompletion() {
    const [completedText, typed] = [
      this.#completion && this.#completion.typed + this.#completion.rest,
      this.#prefix,
    ];
    const isStillValid = this.#isAtEnd && completedText?.startsWith(typed) && completedText !== typed;
    this.#completion = isStillValid ? { typed, rest: completedText.slice(typed.length) } : null;
  }

  #dismissStaleCompletion() {
    if (this.#completion ? this.#completion.typed !== this.#prefix : !this.#isAtEnd)
      this.#dismissCompletion();
  }

  #setCompletion(completion) {
    this.#completion = completion;
    this.element.classList.toggle("has-completion", Boolean(completion) && this.#isAtEnd);
  }

  #dismissCompletion() {
    this.#setCompletion(null);
    this.#render();
  }

  #handleKeyDown(event) {
    this.#dismissStaleCompletion();
    if (
      !this.#completion ||
      event.isComposing ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      event.shiftKey
    )
      return;
    const { typed, rest } = this.#completion;
    if (event.key === "Tab") this.insertText(rest, typed.length, this.input.value.length);
    else if (event.key === this.forwardKey && this.#isAtEnd) this.insertText(rest.match(WORD)?.[0] ?? rest);
    else if (event.key === "Escape") this.#dismissCompletion();
    else return;
    event.preventDefault();
  }

  #render() {
    const rest = this.#completion?.rest;
    const inlineCompletion = rest &&
      this.#isAtEnd && [createElement("wbr"), createElement("span.completion", rest)];
    setChildren(
      this.mirror,
      highlightText(this.input.value, getHighlightSpans(this.segment, "target")),
      inlineCompletion,
      "\u200b",
    );
    // A textarea reorders tags in right-to-left text, so a preview below it shows them in order.
    const pieces = this.language.direction === "rtl" ? highlightText(this.input.value) : [];
    setChildren(this.preview, pieces.some((piece) => piece instanceof Element) && pieces);
    const arrow = this.forwardKey === "ArrowLeft" ? "←" : "→";
    if (inlineCompletion)
      setChildren(this.hint, createElement("kbd", "Tab"), " all ", createElement("kbd", arrow), " one word");
    else
      setChildren(
        this.hint,
        rest && [
          createElement("kbd", "Tab"),
          " ends it with ",
          createElement("bdi.completion", getLanguageAttributes(this.language), rest),
        ],
      );
  }
}
