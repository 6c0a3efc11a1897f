// Editing time per segment. Idle time, or time in another window, counts up to MAX_IDLE_SECONDS.

const MAX_IDLE_SECONDS = 60;

export class SegmentTimer {
  #unreportedSeconds = new Map(); // by segment
  #segment = null;
  #lastEventTime = performance.now();

  constructor(signal) {
    for (const name of ["keydown", "pointerdown"])
      addEventListener(name, () => this.#recordElapsedTime(), { signal, capture: true });
  }

  startSegment(segment) {
    this.#recordElapsedTime();
    this.#segment = segment;
  }

  takeSeconds(segment) {
    const seconds = this.#unreportedSeconds.get(segment) ?? 0;
    this.#unreportedSeconds.delete(segment);
    return seconds;
  }

  addSeconds(segment, seconds) {
    this.#unreportedSeconds.set(segment, seconds + this.takeSeconds(segment));
  }

  #recordElapsedTime() {
    const now = performance.now();
    if (this.#segment)
      this.addSeconds(this.#segment, Math.min((now - this.#lastEventTime) / 1000, MAX_IDLE_SECONDS));
    this.#lastEventTime = now;
  }
}
