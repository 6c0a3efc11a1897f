// The segment list. It is split into chunks, which are fetched and translated only near the viewport.
import { createElement } from "../common/dom.js";
import { showError } from "../common/notices.js";
import { renderRow, createRow } from "./row.js";

const CHUNK_SIZE = 25;
const ESTIMATED_ROW_HEIGHT = 46; // pixels, used until a chunk is loaded
const PREFETCH_MARGIN = "900px";

export class SegmentList {
  editorElements = []; // displayed in the active row
  #segments = new Map();
  #elements = new Map();
  #chunks = [];
  #nearbyChunks = new Set();
  #engineVersion = 0; // incremented when the engine changes
  #isLoading = false;
  #activeSegment = null;

  constructor({ callEngine, engine, signal }, job, onSelect, onChange) {
    Object.assign(this, { callEngine, engine, job, onChange });
    this.element = createElement("div.rows", { role: "list", "aria-label": "Segments", tabindex: -1 });
    const observer = new IntersectionObserver((entries) => this.#handleIntersections(entries), {
      root: this.element,
      rootMargin: PREFETCH_MARGIN,
    });
    for (let first = 1; first <= job.segments; first += CHUNK_SIZE) {
      const chunk = Object.assign(createElement("div.chunk"), { first, engineVersion: -1 });
      chunk.style.setProperty(
        "--height",
        `${ESTIMATED_ROW_HEIGHT * Math.min(CHUNK_SIZE, job.segments - first + 1)}px`,
      );
      this.#chunks.push(chunk);
      this.element.append(chunk);
      observer.observe(chunk);
    }
    signal.addEventListener("abort", () => observer.disconnect());
    this.element.addEventListener("click", (event) => {
      const row = event.target.closest(".row");
      const isSelecting = String(getSelection()) && row?.contains(getSelection().anchorNode);
      if (row && !event.target.closest("button, textarea") && !isSelecting)
        onSelect(Number(row.dataset.number));
    });
  }

  getCachedSegment(number) {
    return this.#segments.get(number);
  }

  /** Return the next unfinished segment number after `after`, if all segments up to it are loaded. */
  findNextUnfinished(after) {
    for (let number = after + 1, segment; (segment = this.getCachedSegment(number)); number += 1) {
      if (["draft", "unreviewed", "edited"].includes(segment.state) && !segment.hasPendingConfirmation)
        return number;
    }
  }

  /** Return segment `number`, fetching it if the engine has changed since it was loaded. */
  async fetchSegment(number) {
    await this.#loadChunk(this.#chunks[Math.floor((number - 1) / CHUNK_SIZE)]);
    return this.#segments.get(number);
  }

  invalidateDrafts() {
    this.#engineVersion += 1;
    this.#loadNearbyChunks();
  }

  activate(segment) {
    const previous = this.#activeSegment;
    this.#activeSegment = segment;
    if (previous) this.renderSegment(previous);
    this.renderSegment(segment);
    const row = this.#elements.get(segment.number);
    const { top, bottom } = row.getBoundingClientRect();
    const viewport = this.element.getBoundingClientRect();
    row.scrollIntoView({ block: bottom < viewport.top || top > viewport.bottom ? "center" : "nearest" });
  }

  renderSegment(segment) {
    renderRow(
      this.#elements.get(segment.number),
      segment,
      this.engine,
      segment === this.#activeSegment && this.editorElements,
    );
  }

  #handleIntersections(entries) {
    for (const { target, isIntersecting } of entries)
      this.#nearbyChunks[isIntersecting ? "add" : "delete"](target);
    this.#loadNearbyChunks();
  }

  /** Load chunks sequentially, so that those scrolled past are never requested. */
  async #loadNearbyChunks() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    try {
      for (
        let chunk;
        (chunk = [...this.#nearbyChunks].find(
          (candidate) => candidate.engineVersion !== this.#engineVersion,
        ));
      )
        await this.#loadChunk(chunk);
    } catch (error) {
      showError(error);
    }
    this.#isLoading = false;
  }

  async #loadChunk(chunk) {
    while (chunk.engineVersion !== this.#engineVersion) {
      chunk.loading ??= this.#fetchChunk(chunk).finally(() => (chunk.loading = null));
      await chunk.loading;
    }
  }

  async #fetchChunk(chunk) {
    const engineVersion = this.#engineVersion;
    for (const segment of await this.callEngine(
      "GET",
      `/jobs/${this.job.id}/segments?first=${chunk.first}&count=${CHUNK_SIZE}`,
    )) {
      const cached = this.#segments.get(segment.number);
      if (!cached) {
        this.#segments.set(segment.number, segment);
        this.#elements.set(segment.number, chunk.appendChild(createRow(segment)));
        this.renderSegment(segment);
      } else if (!cached.isUnsaved && segment.revision >= cached.revision) {
        if (segment.text !== cached.text) this.#flashRow(segment);
        this.onChange(Object.assign(cached, segment));
      }
    }
    chunk.engineVersion = engineVersion;
  }

  #flashRow({ number }) {
    const colour = getComputedStyle(this.element).getPropertyValue("--accent-background");
    this.#elements.get(number).animate({ backgroundColor: [colour, "transparent"] }, 1800);
  }
}
