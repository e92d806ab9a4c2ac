// Shows a progress bar for a form, submit button or link with `data-progress`. See combat/web/progress.py.

(() => {
  const POLL_INTERVAL_MS = 400;
  const activeBars = new Map(); // by form or link

  function createBar(text) {
    const label = document.createElement("label");
    const progress = document.createElement("progress");
    label.style.display = "block";
    Object.assign(progress.style, { display: "block", width: "100%", accentColor: "var(--accent)" });
    label.append(`${text}…`, progress);
    return label;
  }

  function removeBar(source) {
    activeBars.get(source)?.remove();
    activeBars.delete(source);
  }

  async function pollProgress(source, text, event) {
    const token = crypto.getRandomValues(new Uint32Array(4)).join("-");
    document.cookie = `progress=${token}; path=/; max-age=10; samesite=strict`;
    const bar = createBar(text);
    activeBars.set(source, bar);
    try {
      while (activeBars.get(source) === bar && source.isConnected) {
        await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
        // The submission was cancelled, or htmx sent it and has its response.
        if (event.defaultPrevented && !document.querySelector(".htmx-request")) break;
        if (!bar.isConnected) (source.matches("form") ? source : source.parentElement).append(bar);
        const response = await fetch(`/progress/${token}/`);
        const { fraction, is_finished: isFinished } = await response.json();
        if (isFinished) break;
        if (fraction !== null) bar.control.value = fraction;
      }
    } catch {
      // The request itself reports a lost connection.
    }
    bar.remove();
    if (activeBars.get(source) === bar) activeBars.delete(source);
  }

  function startRequest(event, source, text) {
    if (!text) return;
    if (activeBars.has(source) && !source.matches("[hx-post]")) event.preventDefault(); // a double click
    else {
      removeBar(source);
      pollProgress(source, text, event);
    }
  }

  // Captured, so that the cookie is set before htmx sends the request.
  document.addEventListener("submit", (event) => {
    startRequest(event, event.target, event.submitter?.dataset.progress ?? event.target.dataset.progress);
  }, true);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-progress]");
    startRequest(event, link, link?.dataset.progress);
  }, true);
  // The back/forward cache restores a page with its bars.
  addEventListener("pagehide", () => activeBars.forEach((bar, source) => removeBar(source)));
})();
