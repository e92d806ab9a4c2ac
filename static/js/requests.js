// Request failures: the banner that reports them, and the checks before a form is submitted.

const banner = (() => {
  const element = document.getElementById("failure");
  let currentCause = null;

  // `cause` identifies the message to `hasCause`. `tint` is a CSS class.
  function show(message, { cause = null, tint = "bad" } = {}) {
    currentCause = cause;
    element.className = `alert spread ${tint}`;
    element.hidden = false;
    element.querySelector("p").textContent = message;
  }

  function hide() {
    currentCause = null;
    element.hidden = true;
  }

  // Dismissing keeps the cause, so that a retry which fails in the same way does not show it again.
  element.querySelector("button").addEventListener("click", () => (element.hidden = true));
  return { show, hide, hasCause: (...causes) => causes.includes(currentCause) };
})();

// True if the htmx request `ctx` got no response, or only a proxy's gateway error.
const isUnanswered = (ctx) => ctx.text === undefined || [502, 504].includes(ctx.response.status);

{
  const PROBE_TIMEOUT_MS = 8000;
  const PROBE_INTERVAL_MS = 2000;
  const RESUBMIT_DELAY_MS = 2000;
  const editedForms = new WeakSet();
  const generateKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
  let idempotencyKey = generateKey();
  let probeTimer, verifiedForm;

  async function isServerReachable() {
    const options = { cache: "no-store", signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) };
    const response = await fetch(document.body.dataset.healthUrl, options).catch(() => null);
    return response !== null && response.status < 500;
  }

  async function checkReconnection() {
    if (!banner.hasCause("unanswered GET", "unanswered POST")) return;
    if (!(await isServerReachable())) scheduleReconnectionCheck();
    else if (banner.hasCause("unanswered GET")) banner.hide();
    else if (banner.hasCause("unanswered POST")) banner.show("Connected again. Check whether your last change was made.", { tint: "warn" });
  }

  function scheduleReconnectionCheck() {
    clearTimeout(probeTimer);
    probeTimer = setTimeout(checkReconnection, PROBE_INTERVAL_MS);
  }

  function reportFailure(ctx) {
    const { method } = ctx.request;
    if (isUnanswered(ctx)) {
      if (banner.hasCause("unanswered GET", "unanswered POST", "unsent form")) return;
      banner.show("The server did not answer. Waiting for the connection…", { cause: `unanswered ${method}` });
      return scheduleReconnectionCheck();
    }
    // The server's own errors are plain text; any other body came from a proxy.
    const explanation = ctx.response.headers.get("Content-Type")?.startsWith("text/plain") && ctx.text;
    const fallback = `That did not work (error ${ctx.response.status}). Try again, or reload the page.`;
    banner.show(explanation || fallback, { cause: `failed ${method}` });
  }

  document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
    if (ctx.request.method === "GET") ctx.request.body.delete("csrfmiddlewaretoken");
  });
  document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
    if (ctx.request.method === "GET") return;
    banner.hide();
    ctx.request.headers["Idempotency-Key"] = idempotencyKey;
  });
  // The key changes only after a response, so the server recognises a retry of an unanswered POST.
  document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
    if (ctx.request.method !== "GET" && !isUnanswered(ctx)) idempotencyKey = generateKey();
  });
  document.addEventListener("htmx:error", ({ detail: { ctx } }) => ctx && reportFailure(ctx));

  // htmx would swap in any error response. Only 422, a form with its errors, is a fragment.
  document.addEventListener("htmx:after:request", (event) => {
    const { ctx } = event.detail;
    if (ctx.response.status >= 400 && ctx.response.status !== 422) {
      event.preventDefault();
      reportFailure(ctx);
    } else if (banner.hasCause("unanswered GET", "failed GET")) {
      banner.hide();
    }
  });

  // Staying busy absorbs further presses. The timer is for a download, which leaves the page open.
  function markBusy(form) {
    form.ariaBusy = "true";
    setTimeout(() => (form.ariaBusy = null), RESUBMIT_DELAY_MS);
  }

  // The probe costs a round trip, which is spent only to protect an edit. Credentials are not one.
  function requiresProbe(form) {
    const hasEdit = editedForms.has(form) || form.querySelector(".is-invalid, [name^=merge_choice]");
    return !navigator.onLine || (hasEdit && !form.querySelector("[type=password]"));
  }

  // A failed native POST replaces the page with the browser's error page, so probe the server first.
  // The POST itself stays native, which preserves uploads, downloads, redirects and history.
  async function submitIfReachable(form, submitter) {
    form.ariaBusy = "true";
    if (await isServerReachable()) {
      banner.hide();
      verifiedForm = form;
      form.requestSubmit(submitter);
      verifiedForm = null;
      markBusy(form);
    } else {
      const message = "Not saved: you are offline, or the server is down. What you entered is still here. Try again when connected.";
      banner.show(message, { cause: "unsent form" });
      form.ariaBusy = null;
    }
  }

  // Uses the capture phase, so that other listeners receive only a submission that proceeds.
  addEventListener("submit", (event) => {
    const { target: form, submitter } = event;
    if (form === verifiedForm) return;
    const question = submitter?.dataset.confirm ?? form.dataset.confirm;
    const isConfirmed = !question || confirm(question);
    if (isConfirmed && !form.matches("[method=post]:not([hx-post])")) return;
    const canProceed = isConfirmed && !form.ariaBusy;
    if (canProceed && !requiresProbe(form)) return markBusy(form);
    event.preventDefault();
    event.stopPropagation();
    if (canProceed) submitIfReachable(form, submitter);
  }, true);
  addEventListener("input", ({ target }) => target.form && editedForms.add(target.form), true);
}
