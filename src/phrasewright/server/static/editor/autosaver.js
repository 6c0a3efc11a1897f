// Autosave: sends edits and confirmations in order, debounced, and retries until they succeed.

import { MAX_KEEPALIVE_LENGTH } from "../common/api.js";
import { showError, showNotice } from "../common/notices.js";

const DEBOUNCE_MILLISECONDS = 350;
const MAX_DELAY_MILLISECONDS = 2000; // bounds the debounce during continuous typing
const RETRY_MILLISECONDS = 3000;

/** Return whether the server is unreachable, has failed, or was restarted with another key. */
const isRetryable = ({ status }) => !status || status === 401 || status >= 500;

const isDone = (state) => ["given", "confirmed"].includes(state);

export class Autosaver {
  onStateChange = () => {};
  #unsaved = new Set();
  #failed = new Set(); // a subset of #unsaved
  #queue = Promise.resolve();
  #timer;
  #deadline = Infinity;
  #clientId = Math.random().toString(36).slice(2);

  /** `onSaved(segment, hasChangedEngine, hasChangedProgress)` is called after each successful save. */
  constructor(callEngine, path, timer, onSaved, signal) {
    Object.assign(this, { callEngine, path, timer, onSaved });
    // A closing page cannot wait for the queue.
    addEventListener("pagehide", () => this.#unsaved.forEach((segment) => this.#saveSegment(segment)), {
      signal,
    });
    const mayLoseEdits = () =>
      this.#failed.size || JSON.stringify([...this.#unsaved]).length > MAX_KEEPALIVE_LENGTH;
    addEventListener("beforeunload", (event) => mayLoseEdits() && event.preventDefault(), { signal });
  }

  /** The first segment with an unsaved edit, if any. */
  get unsavedSegment() {
    return [...this.#unsaved][0];
  }

  queueEdit(segment, { confirm = false } = {}) {
    segment.savedState ??= segment.state;
    Object.assign(segment, {
      state: "edited",
      match: null,
      isUnsaved: true,
      hasPendingConfirmation: confirm,
    });
    this.#unsaved.add(segment);
    this.#reportState();
    this.#deadline = Math.min(this.#deadline, performance.now() + MAX_DELAY_MILLISECONDS);
    this.#flushAfter(Math.min(DEBOUNCE_MILLISECONDS, this.#deadline - performance.now()));
  }

  /** Save all pending edits. Errors are displayed, not thrown, and a rejected edit blocks no other. */
  flush() {
    this.#deadline = Infinity;
    return (this.#queue = this.#queue
      .then(async () => {
        for (const segment of [...this.#unsaved]) {
          if (!segment.isInConflict || segment.hasPendingConfirmation) await this.#saveSegment(segment);
        }
      })
      .catch(showError));
  }

  #flushAfter(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), milliseconds);
  }

  async #saveSegment(segment) {
    const { text, draft, hasPendingConfirmation: confirm } = segment;
    const seconds = this.timer.takeSeconds(segment);
    // The conflict was reported to the user, so a confirmation overrides it.
    const revision = confirm && segment.isInConflict ? null : segment.revision;
    let saved;
    try {
      const edit = { text, draft, seconds, confirm, revision, editor: this.#clientId };
      saved = await this.callEngine("PUT", `${this.path}/segments/${segment.number}`, edit);
    } catch (error) {
      this.timer.addSeconds(segment, seconds);
      return this.#handleError(segment, error);
    }
    const hasChangedProgress = isDone(saved.state) !== isDone(segment.savedState);
    Object.assign(segment, { revision: saved.revision, savedState: saved.state, isInConflict: false });
    if (segment.text === text && segment.hasPendingConfirmation === confirm) {
      this.#unsaved.delete(segment);
      Object.assign(segment, saved, {
        savedState: null,
        isUnsaved: false,
        hasPendingConfirmation: false,
        isChecked: true,
      });
    }
    if (this.#failed.delete(segment) && !this.#unsaved.size) showNotice("Everything is saved.");
    this.#reportState();
    this.onSaved(segment, confirm, hasChangedProgress);
  }

  #handleError(segment, error) {
    if (error.status === 409) Object.assign(segment, { isInConflict: true, hasPendingConfirmation: false });
    if (error.status === 409 || !this.#failed.has(segment)) showError(error);
    this.#failed.add(segment);
    this.#reportState();
    if (isRetryable(error)) this.#flushAfter(RETRY_MILLISECONDS);
  }

  #reportState() {
    const [failed] = this.#failed;
    this.onStateChange(
      failed ? `Segment ${failed.number} is not saved` : this.#unsaved.size ? "Saving" : "Saved",
    );
  }
}
