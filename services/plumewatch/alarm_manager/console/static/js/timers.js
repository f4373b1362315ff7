const ticker = new Worker("/static/js/ticker.js");

/** Runs a task now, and again `seconds` after each run ends, until `signal` is aborted. */
export function every(seconds, task, signal) {
  let due = 0;
  async function tick() {
    if (performance.now() < due) return;
    due = Infinity;
    try {
      await task();
    } finally {
      due = performance.now() + seconds * 1000 - 100;
    }
  }
  ticker.addEventListener("message", tick, { signal });
  tick();
}
