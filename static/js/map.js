// Map input: pan, zoom, tap and drag. It only sets form values; the server computes and renders the results.

{
  const map = document.querySelector(".map");
  const svg = map.querySelector("svg");
  const panel = document.getElementById("panel");
  const SQUARE_SIZE = 40; // in SVG user units
  const DRAG_THRESHOLD_PX = 7;
  const HIT_RADIUS_PX = 22;
  const MIN_CORRECTION_PX = 0.01; // a smaller one is rounding error
  const MIN_LEGIBLE_SQUARE_PX = 22;
  const MAX_LABELLED_TOKENS = 25; // above this token count, names are hidden until zoomed in
  const ARROW_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const view = { x: 0, y: 0, zoom: 1 };
  let renderedView = { ...view };
  let isRenderScheduled = false;
  const pointers = new Map();
  let gesture, crosshair, lastFocusedInput;

  const clamp = (value, minimum, maximum) => Math.min(Math.max(value, minimum), maximum);
  const getDistance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  const getPointerPosition = (event) => [event.clientX, event.clientY];
  const getTokenPosition = (token) => token.dataset.place.split(",").slice(0, 2).map(Number);

  // Returns the board's size in map units, and its bounding box and scale in pixels per unit at `view`.
  // The DOM may still have `renderedView`, so the measured box is transformed from one to the other.
  function getBoardMetrics() {
    const background = svg.querySelector(".land");
    const [width, height, grid] = ["width", "height", "grid"].map((name) => +background.dataset[name]);
    const renderedBox = background.getBoundingClientRect();
    const viewportBox = svg.getBoundingClientRect();
    const factor = view.zoom / renderedView.zoom;
    const getStart = (axis) => viewportBox[axis] + view[axis] + (renderedBox[axis] - viewportBox[axis] - renderedView[axis]) * factor;
    const box = new DOMRect(getStart("x"), getStart("y"), renderedBox.width * factor, renderedBox.height * factor);
    return { width, height, grid, box, scale: box.width / width };
  }

  function convertToScreen([x, y], { box, scale } = getBoardMetrics()) {
    return [box.x + x * scale, box.y + y * scale];
  }

  function convertToBoard([x, y]) {
    const { box, scale, grid, width, height } = getBoardMetrics();
    const step = getForm()?.elements.snap?.checked === false ? 0.1 : grid / 2;
    const snapToGrid = (pixels, maximum) => +clamp(Math.round(pixels / scale / step) * step, 0, maximum).toFixed(2);
    return [snapToGrid(x - box.x, width), snapToGrid(y - box.y, height)];
  }

  // Viewport

  function panView(deltaX = 0, deltaY = 0) {
    view.x += deltaX;
    view.y += deltaY;
    const viewportBox = svg.getBoundingClientRect();
    const { box, scale } = getBoardMetrics();
    const getCorrection = (start, size) => {
      const freeSpace = viewportBox[size] - box[size];
      const offset = box[start] - viewportBox[start];
      const correction = (freeSpace > -1 ? freeSpace / 2 : clamp(offset, freeSpace - HIT_RADIUS_PX, HIT_RADIUS_PX)) - offset;
      return Math.abs(correction) < MIN_CORRECTION_PX ? 0 : correction;
    };
    if (!scale) return;
    view.x += getCorrection("x", "width");
    view.y += getCorrection("y", "height");
    if (!isRenderScheduled) queueMicrotask(renderView);
    isRenderScheduled = true;
  }

  // Runs once after an event's pans and zooms, because a write between their reads would force a layout of the map.
  function renderView() {
    isRenderScheduled = false;
    const { scale, grid } = getBoardMetrics();
    const inverseScale = SQUARE_SIZE / (scale * grid);
    drawCursor(crosshair && convertToScreen(crosshair));
    renderedView = { ...view };
    updateAttribute(svg.querySelector(".view"), "transform", `translate(${view.x} ${view.y}) scale(${view.zoom})`);
    map.style.setProperty("--k", Math.max(1, Math.min(inverseScale * 0.85, 1.6), inverseScale * 0.55).toFixed(2));
    map.classList.toggle("far", inverseScale > (svg.querySelectorAll("[data-token]").length > MAX_LABELLED_TOKENS ? 1 : 2));
  }

  // Setting an SVG attribute invalidates the layout even if `value` is unchanged.
  function updateAttribute(element, name, value) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }

  function zoomView(factor, screenPoint) {
    const viewportBox = svg.getBoundingClientRect();
    const [x, y] = screenPoint ? [screenPoint[0] - viewportBox.x, screenPoint[1] - viewportBox.y] : [viewportBox.width / 2, viewportBox.height / 2];
    const { scale, grid } = getBoardMetrics();
    factor = Math.max(Math.min(factor, (4 * SQUARE_SIZE) / (scale * grid)), 1 / view.zoom);
    view.zoom *= factor;
    panView((x - view.x) * (1 - factor), (y - view.y) * (1 - factor));
  }

  function panIntoView(boardPoint, margin = 2 * HIT_RADIUS_PX) {
    const { left, right, top, bottom, width, height } = svg.getBoundingClientRect();
    const [x, y] = convertToScreen(boardPoint);
    const [marginX, marginY] = [Math.min(margin, width / 2), Math.min(margin, height / 2)];
    panView(clamp(x, left + marginX, right - marginX) - x, clamp(y, top + marginY, bottom - marginY) - y);
  }

  function drawCursor(screenPoint, origin) {
    const { x, y } = svg.getBoundingClientRect();
    const formatPoint = (point) => `${point[0] - x} ${point[1] - y}`;
    const pathData = screenPoint && `M${origin ? `${formatPoint(origin)} ` : ""}${formatPoint(screenPoint)}m-14 0h9m10 0h9m-14-14v9m0 10v9`;
    updateAttribute(svg.querySelector(".cursor"), "d", pathData || "");
  }

  // Form input

  const getForm = () => document.querySelector("#panel form.command, [data-map-form]");

  function getActiveMapInput() {
    const inputs = [...(getForm()?.querySelectorAll("input[data-map]") ?? [])];
    return inputs.includes(lastFocusedInput) ? lastFocusedInput : inputs[0];
  }

  function setInputValue(input, value) {
    input.value = value;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }

  const openPanel = (detail) => panel.dispatchEvent(new CustomEvent("panel:open", { detail }));
  const postValues = (url, values) => htmx.ajax("POST", url, { source: map, values, swap: "none" });

  function findNearestToken(screenPoint) {
    const boardMetrics = getBoardMetrics();
    const tokenDistances = [...svg.querySelectorAll("[data-token]")].map((token) => [getDistance(convertToScreen(getTokenPosition(token), boardMetrics), screenPoint), token]);
    return tokenDistances.filter(([distance]) => distance <= HIT_RADIUS_PX).sort((a, b) => a[0] - b[0])[0]?.[1];
  }

  function handleTap(screenPoint, element, boardPoint = convertToBoard(screenPoint)) {
    const input = getActiveMapInput();
    const door = !input?.matches("[data-map=path]") && map.dataset.doorUrl && element?.closest("[data-door]");
    const token = element?.closest("[data-token]") ?? (!input && !door && findNearestToken(screenPoint));
    const tokenSelect = getForm()?.querySelector("select[name=target], select[data-map]");
    const id = token && token.dataset.token;
    if (id && [...(tokenSelect?.options ?? [])].some(({ value }) => value === id)) {
      if (input?.matches("[data-map=point]")) input.value = "";
      setInputValue(tokenSelect, id);
    } else if (door && !(input && panel)) {
      postValues(map.dataset.doorUrl, { shape: door.dataset.door });
    } else if (token && panel && token.dataset.drag === "move" && (tokenSelect || !input)) {
      openPanel({ actor: id, do: "move" });
    } else if (input) {
      addPoint(input, token && input.dataset.map === "point" ? getTokenPosition(token) : boardPoint);
    } else if (token && panel) {
      openPanel({ target: id });
    }
  }

  function addPoint(input, boardPoint) {
    const points = input.dataset.map === "path" ? input.value.split(" ").filter(Boolean) : [];
    const lastPoint = points.at(-1)?.split(",");
    if (!lastPoint || getDistance(convertToScreen(lastPoint), convertToScreen(boardPoint)) > DRAG_THRESHOLD_PX / 2) setInputValue(input, [...points, boardPoint].join(" "));
    else if ("finish" in input.form.dataset) input.form.requestSubmit();
  }

  function removeLastPoint() {
    const input = getActiveMapInput();
    if (input) setInputValue(input, input.value.trim().split(" ").slice(0, -1).join(" "));
  }

  function dropToken(token, boardPoint, ignoresRules) {
    const { token: actor, drag } = token.dataset;
    const { placeUrl } = map.dataset;
    if (drag === "move" && !(ignoresRules && placeUrl)) openPanel({ actor, do: "move", path: boardPoint.join() });
    else postValues(placeUrl, { actor, point: boardPoint.join() });
  }

  // Pointer input: one pointer drags a token or pans, two pinch to zoom.

  svg.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, getPointerPosition(event));
    const isPinching = pointers.size > 1;
    gesture = { start: getPointerPosition(event), hasMoved: isPinching, token: !isPinching && event.target.closest("[data-drag]") };
    drawCursor((crosshair = null));
  });

  addEventListener("pointermove", (event) => {
    const previousPoint = pointers.get(event.pointerId);
    const currentPoint = getPointerPosition(event);
    if (!previousPoint || !(gesture.hasMoved ||= getDistance(currentPoint, gesture.start) > DRAG_THRESHOLD_PX)) return;
    pointers.set(event.pointerId, currentPoint);
    if (gesture.token) return drawCursor(convertToScreen(convertToBoard(currentPoint)), convertToScreen(getTokenPosition(gesture.token)));
    panView((currentPoint[0] - previousPoint[0]) / pointers.size, (currentPoint[1] - previousPoint[1]) / pointers.size);
    const otherPoint = [...pointers.values()].find((screenPoint) => screenPoint !== currentPoint);
    if (otherPoint) zoomView(getDistance(currentPoint, otherPoint) / getDistance(previousPoint, otherPoint) || 1, currentPoint.map((value, axis) => (value + otherPoint[axis]) / 2));
  });

  for (const name of ["pointerup", "pointercancel"]) {
    addEventListener(name, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      const { hasMoved, token } = gesture;
      const isOverMap = svg.contains(document.elementFromPoint(...getPointerPosition(event)));
      if (hasMoved && token && isOverMap && name === "pointerup") dropToken(token, convertToBoard(getPointerPosition(event)), event.shiftKey);
      drawCursor();
    });
  }

  map.addEventListener("click", (event) => {
    const { target } = event;
    if (target.dataset.zoom) zoomView(+target.dataset.zoom);
    else if ("stepBack" in target.dataset) removeLastPoint();
    else if (svg.contains(target) && !(event.detail && gesture?.hasMoved)) handleTap(getPointerPosition(event), target);
  });

  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomView(2 ** (-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -100, 100) / 300), getPointerPosition(event));
  }, { passive: false });

  // Keyboard input: Tab moves the focus between tokens, and the arrow keys move a crosshair.

  const getOwnToken = () => svg.querySelector(".own > [aria-current]") ?? svg.querySelector(".own > [data-token]") ?? svg.querySelector("[aria-current]");

  svg.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const token = target.closest("[data-token]");
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROW_DIRECTIONS) {
      const { grid, width, height } = getBoardMetrics();
      const start = token ?? getOwnToken();
      const from = crosshair ?? (start ? getTokenPosition(start) : convertToBoard(convertToScreen([width / 2, height / 2])));
      const stepSize = event.shiftKey ? grid / 2 : grid;
      crosshair = [width, height].map((maximum, axis) => +clamp(from[axis] + ARROW_DIRECTIONS[key][axis] * stepSize, 0, maximum).toFixed(2));
      panIntoView(crosshair);
      map.querySelector("[aria-live]").textContent = crosshair.join(", ");
    } else if (key === "Enter" || key === " ") {
      if (crosshair) handleTap(convertToScreen(crosshair), document.elementFromPoint(...convertToScreen(crosshair)), crosshair);
      else if (token) handleTap(convertToScreen(getTokenPosition(token)), token);
    } else if (key === "Backspace") removeLastPoint();
    else if (key === "Escape") drawCursor((crosshair = null));
    else if ("+=-".includes(key)) zoomView(key === "-" ? 1 / 1.4 : 1.4, crosshair && convertToScreen(crosshair));
    else return;
    event.preventDefault();
  });

  document.addEventListener("focusin", ({ target }) => {
    if (target.matches("input[data-map]")) lastFocusedInput = target;
    if (!target.matches("[data-token]:focus-visible")) return;
    crosshair = null;
    panIntoView(getTokenPosition(target));
  });

  // On a narrow screen the fitted map is illegible, so the initial view is zoomed to the viewer's token.
  let isInitialized = false;
  new ResizeObserver(() => {
    const { scale, grid, width, height } = getBoardMetrics();
    if (!isInitialized && getOwnToken() && svg.clientWidth < 600 && scale * grid < MIN_LEGIBLE_SQUARE_PX) {
      zoomView(MIN_LEGIBLE_SQUARE_PX / (scale * grid));
      panIntoView([width / 2, height / 2], Infinity);
      panIntoView(getTokenPosition(getOwnToken()), 3 * HIT_RADIUS_PX);
    }
    isInitialized = true;
    panView();
  }).observe(svg);

  // An update can resize the board or add tokens. Measuring it at once would force a layout before the frame's own.
  for (const name of ["live:update", "htmx:after:swap"]) {
    document.addEventListener(name, () => requestAnimationFrame(() => pointers.size || panView()));
  }
}
