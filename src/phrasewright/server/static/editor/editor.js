// The state of an open document: the active segment, and the commands that act on it.
// Events: "opened" and "updated" for the active segment, "enginechange" when the memory or termbase
// has changed, and "progresschange" when the number of finished segments may have changed.
import { createButton, createElement } from "../common/dom.js";
import { requestConfirmation, showNotice } from "../common/notices.js";
import { listMissingCodes, stripTags } from "../common/text.js";
import { TranslationInput } from "./translation-input.js";
import { SegmentTimer } from "./segment-timer.js";
import { SegmentList } from "./segment-list.js";
import { Autosaver } from "./autosaver.js";

export class Editor extends EventTarget {
  segment = null;
  #requestedNumber = 0;

  constructor({ callEngine, engine, signal, onLeave }, job) {
    super();
    Object.assign(this, { callEngine, signal, job, path: `/jobs/${job.id}` });
    this.timer = new SegmentTimer(signal);
    const handleSaved = (segment, hasChangedEngine, hasChangedProgress) => {
      this.#renderSegment(segment);
      if (hasChangedEngine) this.notifyEngineChange();
      else if (hasChangedProgress) this.dispatchEvent(new Event("progresschange"));
    };
    this.autosaver = new Autosaver(callEngine, this.path, this.timer, handleSaved, signal);
    this.rows = new SegmentList(
      { callEngine, engine, signal },
      job,
      (number) => this.openSegment(number),
      (segment) => this.#renderSegment(segment),
    );
    this.translationInput = new TranslationInput(callEngine, engine.target, (text) =>
      this.#handleInput(text),
    );
    this.undoButton = createButton("Undo", () => this.unconfirmSegment(), ".secondary", {
      title: "The engine forgets this segment",
    });
    this.codeButton = createButton("Insert tag", () => this.insertCode(), ".secondary");
    const confirmButton = createButton("Confirm", () => this.confirmSegment(), ".main");
    this.controls = createElement(
      "div.controls",
      this.translationInput.hint,
      this.codeButton,
      this.undoButton,
      confirmButton,
    );
    this.rows.editorElements = [this.translationInput.element, this.controls];
    onLeave(() => this.#canLeave());
  }

  async openSegment(number, { focus = true } = {}) {
    if (number < 1 || number > this.job.segments) return;
    this.#requestedNumber = number;
    // Prefer the cache, so that the next keystroke goes to this segment. A stale draft is refreshed later.
    const segment = this.rows.getCachedSegment(number) ?? (await this.rows.fetchSegment(number));
    if (this.#requestedNumber !== number || this.signal.aborted) return;
    if (segment !== this.segment) {
      this.autosaver.flush();
      this.timer.startSegment((this.segment = segment));
      this.translationInput.loadSegment(segment);
      this.rows.activate(segment);
      this.#renderSegment(segment);
      history.replaceState(null, "", this.callEngine.getLink(`${this.path}/${number}`));
      this.dispatchEvent(new Event("opened"));
    }
    if (focus) this.translationInput.focus();
  }

  moveSelection(step) {
    return this.openSegment(this.#requestedNumber + step);
  }

  async confirmSegment() {
    const { segment } = this;
    if (this.translationInput.input.readOnly) return;
    if (!segment.text.trim()) return showNotice("An empty translation cannot be confirmed.");
    if (segment.state === "draft" && !(await this.#isDraftCurrent(segment))) return;
    this.autosaver.queueEdit(segment, { confirm: true });
    const next = this.rows.findNextUnfinished(segment.number);
    await (next ? this.openSegment(next) : this.#openNextUnfinished(segment));
  }

  /** Return whether the draft of `segment` is unchanged after pending confirmations are applied. */
  async #isDraftCurrent(segment) {
    const { text } = segment;
    await this.autosaver.flush();
    await this.rows.fetchSegment(segment.number);
    return segment === this.segment && segment.state === "draft" && segment.text === text;
  }

  /** Query the server for the next unfinished segment after `segment`, and open it. */
  async #openNextUnfinished(segment) {
    this.translationInput.input.readOnly = true;
    try {
      await this.autosaver.flush();
      if (segment.isUnsaved) return;
      const { number } = await this.callEngine("POST", `${this.path}/find`, { after: segment.number });
      if (!number) showNotice("Every segment is done. You can download the translation.");
      else if (this.#requestedNumber === segment.number) await this.openSegment(number);
    } finally {
      this.translationInput.input.readOnly = false;
    }
  }

  async unconfirmSegment() {
    await this.updateSegment("DELETE", "/confirmation");
    this.notifyEngineChange();
    this.translationInput.focus();
    showNotice("The engine has forgotten this segment. Your text is kept.");
  }

  /** Send a request to `path` under the active segment, and apply the returned state and marks. */
  async updateSegment(method, path, body) {
    const { segment } = this;
    await this.autosaver.flush();
    const { state, marks } = await this.callEngine(
      method,
      `${this.path}/segments/${segment.number}${path}`,
      body,
    );
    this.#renderSegment(Object.assign(segment, { marks }, segment.isUnsaved || { state }));
  }

  notifyEngineChange() {
    this.rows.invalidateDrafts();
    this.dispatchEvent(new Event("enginechange"));
    this.dispatchEvent(new Event("progresschange"));
  }

  /** Insert the next tag or placeholder that is missing. A pair of tags goes around any selection. */
  insertCode() {
    const missing = listMissingCodes(this.segment.source, this.translationInput.input.value);
    const closing = missing.find((code) => code === `</${missing[0].match(/^<(\w+)/)?.[1]}>`);
    const { selectedText } = this.translationInput;
    if (!missing.length) showNotice("The translation has all of the source's tags.");
    else
      this.translationInput.insertText(missing[0] + selectedText + (selectedText && closing ? closing : ""));
  }

  /** Return the text selected outside the input as `source`, and inside it as `target`. */
  getSelectedText() {
    const source = document.activeElement === this.translationInput.input ? "" : String(getSelection());
    return { source: stripTags(source).trim(), target: stripTags(this.translationInput.selectedText).trim() };
  }

  async download(path) {
    await this.autosaver.flush();
    const { unsavedSegment } = this.autosaver;
    if (unsavedSegment)
      throw new Error(`Segment ${unsavedSegment.number} is not saved, so the file would lack your text.`);
    await this.callEngine.download(path);
  }

  async #canLeave() {
    await this.autosaver.flush();
    const { unsavedSegment } = this.autosaver;
    const consequence = "If you leave, what you typed there may be lost.";
    return (
      !unsavedSegment ||
      requestConfirmation(`Segment ${unsavedSegment.number} is not saved`, consequence, "Leave")
    );
  }

  #handleInput(text) {
    this.autosaver.queueEdit(Object.assign(this.segment, { text, isChecked: false }));
    this.#renderSegment(this.segment);
  }

  #renderSegment(segment) {
    this.rows.renderSegment(segment);
    if (segment !== this.segment) return;
    this.translationInput.renderSegment(segment);
    this.undoButton.hidden = segment.state !== "confirmed";
    this.codeButton.hidden = !listMissingCodes(segment.source, segment.text).length;
    this.dispatchEvent(new Event("updated"));
  }
}
