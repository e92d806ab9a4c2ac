// The action panel: reloads it when its form or the encounter changes, retries failures, and handles shortcuts.

{
  const panel = document.getElementById("panel");
  const RETRY_DELAY_MS = 2000;
  const DEBOUNCE_MS = 200;
  const PREVIEW_TIMEOUT_MS = 20000;
  const COOKIE_MAX_AGE_SECONDS = 365 * 24 * 60 * 60;
  let activeRequest = null; // the htmx context of the request in flight
  let latestPanelHash = null; // from the last live update, until it is compared with the panel's
  let unconfirmedAction = null; // the key, actor and command of a POST that got no response
  let failedQuery = null; // of a GET to retry
  let retryTimer, debounceTimer;

  const isPosting = () => activeRequest?.request.method === "POST";

  function cancelScheduledLoads() {
    clearTimeout(retryTimer);
    clearTimeout(debounceTimer);
    failedQuery = null;
  }

  // Until a response is swapped in, data-stale hides the odds, which describe the previous form.
  function loadPanel(values, pressedLink) {
    if (isPosting()) return Promise.resolve();
    cancelScheduledLoads();
    const query = new URLSearchParams(values);
    if (unconfirmedAction) query.set("unconfirmed", unconfirmedAction);
    panel.dataset.stale ??= "loading";
    return htmx.ajax("GET", `${panel.dataset.url}?${query}`, { source: panel, panelQuery: values, pressedLink });
  }

  function refreshPanel() {
    loadPanel(readFormValues());
  }

  // While a prompt replaces the command form, only its follow-up queries are kept.
  function readFormValues() {
    const form = panel.querySelector("form.command");
    if (form) return new FormData(form);
    return new FormData(panel.querySelector("form.prompt") ?? undefined).getAll("then").map((query) => ["then", query]);
  }

  // The server renders the "Real dice" checkbox from this cookie.
  function storeManualDiceSetting() {
    const checkbox = document.getElementById("typed");
    document.cookie = `${checkbox.dataset.cookie}=on; path=/; samesite=lax; max-age=${checkbox.checked ? COOKIE_MAX_AGE_SECONDS : 0}`;
  }

  function retryFailedLoad() {
    if (failedQuery) loadPanel(failedQuery);
  }

  function refreshIfStale() {
    if (activeRequest || failedQuery || latestPanelHash === null) return;
    if (latestPanelHash !== document.getElementById("panel-hash").value) refreshPanel();
    latestPanelHash = null;
  }

  // A missing action may still be queued at the server, so it is checked again with each load until the next POST.
  function reportUnconfirmedAction() {
    const outcome = document.getElementById("outcome")?.value;
    if (outcome === "applied") {
      unconfirmedAction = null;
      banner.show("Your last action went through. It is in the log.", { tint: "good" });
    } else if (outcome === "missing" && !unconfirmedAction.isReported) {
      unconfirmedAction.isReported = true;
      banner.show("Your last action did not go through. Send it again if you still want it.", { tint: "warn" });
    }
  }

  function finishLoad(ctx) {
    if (ctx.status === "swapped") return reportUnconfirmedAction();
    if (!isUnanswered(ctx) && ctx.response.status < 500 && ctx.response.status !== 429) return;
    failedQuery = ctx.panelQuery;
    retryTimer = setTimeout(retryFailedLoad, RETRY_DELAY_MS);
  }

  function finishAction(ctx) {
    panel.removeAttribute("aria-disabled");
    if (isUnanswered(ctx)) {
      unconfirmedAction = new URLSearchParams(["key", "actor", "do"].map((name) => [name, ctx.request.body.get(name) ?? ""]));
    }
    if (ctx.status !== "swapped") return refreshPanel();
    const lostFocus = ctx.hadFocus && !panel.contains(document.activeElement);
    (panel.querySelector("[data-focus]") ?? (lostFocus ? panel.querySelector("#send-command") : null))?.focus();
    // On a phone the result is below the form.
    if (ctx.response.status === 422) document.getElementById("panel-error")?.scrollIntoView({ block: "nearest" });
    else if (!panel.querySelector(".prompt")) document.querySelector("#result:has(.dice)")?.scrollIntoView({ block: "nearest" });
  }

  // During a POST, a second press would repeat the action. Any other request is replaced, by hx-sync.
  panel.addEventListener("htmx:config:request", (event) => {
    const { request } = event.detail.ctx;
    if (isPosting()) event.preventDefault();
    else if (request.method === "GET") request.timeout = PREVIEW_TIMEOUT_MS;
  });
  panel.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
    activeRequest = ctx;
    if (!isPosting()) return;
    cancelScheduledLoads();
    unconfirmedAction = null;
    panel.setAttribute("aria-disabled", "true");
    ctx.hadFocus = panel.contains(document.activeElement);
    if (document.activeElement.matches("input")) document.activeElement.blur();
  });
  // Listens on the document, because the swap may have removed the form that sent the request.
  document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    if (ctx !== activeRequest) return;
    activeRequest = null;
    if (ctx.status === "swapped") delete panel.dataset.stale;
    else panel.dataset.stale = "failed";
    if (ctx.request.method === "POST") finishAction(ctx);
    else finishLoad(ctx);
    refreshIfStale();
  });

  document.addEventListener("live:update", ({ detail }) => {
    latestPanelHash = detail.panel_hash;
    refreshIfStale();
  });
  document.addEventListener("live:offline", () => activeRequest?.request.abort("timeout"));
  document.addEventListener("live:online", retryFailedLoad);

  panel.addEventListener("change", ({ target }) => target.closest("form.command") && refreshPanel());
  panel.addEventListener("input", ({ target }) => {
    clearTimeout(debounceTimer);
    if (target.matches("form.command .form-control:not([data-map])") && target.value) debounceTimer = setTimeout(refreshPanel, DEBOUNCE_MS);
  });

  panel.addEventListener("change", ({ target }) => target.id === "typed" && storeManualDiceSetting());
  // The checkbox may have been toggled before this script ran.
  if (panel.querySelector("#typed:checked:not([checked]), #typed[checked]:not(:checked)")) storeManualDiceSetting();

  panel.addEventListener("click", ({ target }) => {
    const chip = target.closest("[data-reset-field]");
    if (!chip) return;
    chip.form.focus({ preventScroll: true }); // the chip is removed, and a focused input would keep its value
    loadPanel([...readFormValues(), ["reset_field", chip.dataset.resetField]]);
  });

  // Dispatched by map.js.
  panel.addEventListener("panel:open", ({ detail }) => loadPanel(detail));

  // On a phone, a form with a map field needs the map in the viewport.
  function scrollToForm(anchorSelector) {
    const mapArea = panel.querySelector(".command > .fields [data-map]") && document.querySelector(".area-map");
    for (const element of [panel.querySelector("#actor"), mapArea, anchorSelector && panel.querySelector(anchorSelector)]) {
      if (element) element.scrollIntoView({ block: "nearest" });
    }
  }

  // A data-open link loads the panel with its query. Activated by keyboard, it also focuses the form.
  document.addEventListener("click", async (event) => {
    const link = event.target.closest("a[data-open]");
    if (!link) return;
    event.preventDefault();
    link.closest("details")?.removeAttribute("open");
    const { searchParams, hash } = new URL(link.href);
    await loadPanel(searchParams, link);
    await swaps.waitForRelease();
    if (!event.detail) panel.querySelector("form.command")?.focus({ preventScroll: true });
    scrollToForm(hash);
  });

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (key === "Enter" && target.matches("form.command select")) target.form.querySelector("#send-command").click();
    else if (key === "Escape" && target.matches("form.command *")) target.closest("form").focus();
    else if (target.matches("input:not([type=checkbox]), select, textarea")) return;
    else if (key === "t") panel.querySelector("[name=target]")?.focus();
    else if (/^[1-9]$/.test(key)) panel.querySelectorAll("#primary-actions a")[key - 1]?.click();
    else if (/^[a-z?]$/.test(key)) document.querySelector(`[data-shortcut="${key}"]`)?.click();
    else return;
    event.preventDefault();
  });
}
