// Rules for every DOM update, from htmx or the socket: none is applied during a press, and none discards input.

const swaps = (() => {
  const CLICK_TIMEOUT_MS = 350; // a touch's click event can follow its pointerup by 300 ms
  const MAX_PRESS_MS = 5000; // bounds the delay if pointerup is never delivered
  const CONTROL_SELECTOR = "input:not([type=file]), select, textarea";
  const inputTimes = new WeakMap();
  const pendingCallbacks = [];
  let isPressed = false;
  let releaseTimer, extensionApi;

  function scheduleRelease(delayMs) {
    clearTimeout(releaseTimer);
    releaseTimer = setTimeout(() => {
      isPressed = false;
      for (const callback of pendingCallbacks.splice(0)) callback();
    }, delayMs);
  }

  // Resolves, in call order, when no press is in progress and the last one's click has been handled.
  const waitForRelease = () => new Promise((resolve) => (isPressed ? pendingCallbacks.push(resolve) : resolve()));

  addEventListener("pointerdown", ({ button, pointerType, target }) => {
    // A context menu or a select's popup opens on mouse down, and consumes the pointerup.
    if (button || (pointerType === "mouse" && target.closest("select"))) return;
    isPressed = true;
    scheduleRelease(MAX_PRESS_MS);
  }, true);
  addEventListener("pointerup", ({ pointerType }) => scheduleRelease(pointerType === "mouse" ? 0 : CLICK_TIMEOUT_MS), true);
  for (const type of ["click", "pointercancel"]) addEventListener(type, () => scheduleRelease(0), true);

  document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
    ctx.startTime = performance.now();
  });

  // htmx swaps as soon as it has read the body, so that read is what waits for the release.
  document.addEventListener("htmx:before:response", ({ detail: { ctx } }) => {
    const response = ctx.response.raw;
    const readText = response.text.bind(response);
    response.text = async () => {
      const text = await readText();
      await waitForRelease();
      ctx.request.signal.throwIfAborted(); // the click may have started a request that replaces this one
      return text;
    };
  });

  // A morph updates attributes, which a control ignores once edited. So each control is reset to the
  // server's value afterwards, unless a GET would overwrite input that the server has not received.
  addEventListener("input", ({ target }) => inputTimes.set(target, performance.now()), true);

  const hasUnsentInput = (control, ctx) =>
    ctx.request.method === "GET" &&
    (inputTimes.get(control) > ctx.startTime || control.matches(".form-control:focus, .prompt :not([type=hidden])"));

  function getDefaultState(control) {
    if (!control.options) return { value: control.defaultValue, checked: control.defaultChecked };
    return { value: (control.querySelector("option[selected]") ?? control.options[0])?.value };
  }

  function setState(control, { value, checked }) {
    if (control.matches("[type=checkbox], [type=radio]")) control.checked = checked;
    else if (control.value !== value) control.value = value;
  }

  document.addEventListener("htmx:before:swap", ({ detail: { ctx, tasks } }) => {
    for (const task of tasks.filter(({ swapSpec }) => swapSpec.style.endsWith("Morph"))) {
      const controls = [...task.target.querySelectorAll(CONTROL_SELECTOR)].filter((control) => hasUnsentInput(control, ctx));
      task.savedStates = new Map(controls.map((control) => [control, { value: control.value, checked: control.checked }]));
    }
  });
  document.addEventListener("htmx:before:settle", ({ detail: { task } }) => {
    if (!task.savedStates) return;
    for (const control of task.target.querySelectorAll(CONTROL_SELECTOR)) {
      setState(control, task.savedStates.get(control) ?? getDefaultState(control));
    }
  });

  // No page pushes a history entry, so Back within a page only changes the fragment identifier.
  document.addEventListener("htmx:before:history:restore", (event) => event.preventDefault());

  htmx.registerExtension("morph-api", { init: (api) => (extensionApi = api) });

  // Morphs `element`, if it exists, into `html`.
  function morphElement(element, html) {
    if (!element) return;
    const range = new Range(); // parsing in context gives a token the SVG namespace
    range.selectNode(element);
    extensionApi.morph(element, range.createContextualFragment(html), false);
    htmx.process(element);
  }

  return { waitForRelease, morphElement };
})();
