// Cancels the second press of a double click, double tap or key repeat. A fast response has by then put a new
// form under the pointer, whose submission the server could not tell from a deliberate one.
// Loaded without `defer`, so that it runs before any control is parsed.

{
  const INTERVAL_MS = 500; // from the end of one press to the start of the next
  const MOUSE_RADIUS_PX = 8;
  const TOUCH_RADIUS_PX = 24;
  const STORAGE_KEY = "lastPress";
  let lastPress = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  let pointerDownTime = 0;
  let isDispatching = false;

  // Uses the time of the input, because a busy page handles it later.
  const getEventTime = (event) => Date.now() - (performance.now() - event.timeStamp);
  const isWithinInterval = (time) => lastPress !== null && time - lastPress.time < INTERVAL_MS;

  // A POST belongs to a press only if it starts in the same task, which excludes debounced previews.
  function beginDispatch() {
    isDispatching = true;
    setTimeout(() => (isDispatching = false));
  }

  function recordPost() {
    if (isDispatching && lastPress) lastPress.hasPosted = true;
  }

  function cancelPress(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
    lastPress.time = getEventTime(event);
  }

  function isAtLastPosition({ clientX: x, clientY: y, pointerType }) {
    const { box } = lastPress;
    const radius = pointerType === "touch" ? TOUCH_RADIUS_PX : MOUSE_RADIUS_PX;
    const isOutsideControl = box && (x < box.left - 1 || x > box.right + 1 || y < box.top - 1 || y > box.bottom + 1);
    return !isOutsideControl && Math.hypot(x - lastPress.x, y - lastPress.y) <= radius;
  }

  addEventListener("pointerdown", (event) => (pointerDownTime = getEventTime(event)), true);

  addEventListener("click", (event) => {
    beginDispatch();
    if (!event.detail) return; // from a key, which the keydown listener has checked
    const control = event.target.closest("a, button, input[type=submit]");
    // A link can load a form too, such as the confirmation of a deletion.
    const isGuarded = lastPress?.hasPosted || (lastPress?.isLink && control?.form && control.type === "submit");
    if (isGuarded && isWithinInterval(pointerDownTime) && isAtLastPosition(event)) return cancelPress(event);
    const box = control?.getBoundingClientRect().toJSON();
    lastPress = { time: getEventTime(event), x: event.clientX, y: event.clientY, box, isLink: control?.matches("a") };
  }, true);

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTyping = target.matches(key === "Enter" ? "textarea" : "input:not([type=submit]), select, textarea");
    const isRepeat = event.repeat || isWithinInterval(getEventTime(event));
    if (isRepeat && lastPress?.hasPosted && lastPress.key === key) return cancelPress(event);
    lastPress = isTyping ? null : { time: getEventTime(event), key };
    beginDispatch();
  }, true);

  addEventListener("submit", ({ target }) => target.matches("[method=post], [hx-post]") && recordPost(), true);
  addEventListener("htmx:config:request", ({ detail }) => detail.ctx.request.method === "POST" && recordPost(), true);

  // The second press can land on the next page.
  addEventListener("pagehide", () => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(lastPress)));
}
