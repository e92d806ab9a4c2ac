// Applies the server's updates to the page. They arrive by WebSocket, or by polling where that is blocked.
// Dispatches live:update, live:offline and live:online on the document.

{
  const root = document.querySelector("[data-live]");
  const offlineIndicator = document.getElementById("offline");
  const POLL_INTERVAL_MS = 2000;
  const POLL_TIMEOUT_MS = 6000;
  const RECONNECT_INTERVAL_MS = 4000;
  const HEARTBEAT_TIMEOUT_MS = 6000; // an idle socket receives a heartbeat every 3 s
  const OFFLINE_TIMEOUT_MS = 8500;
  const ACCESS_REVOKED_CODE = 4403;
  let socket, heartbeatTimer, offlineTimer;
  let isPolling = false;
  let nextConnectTime = 0;

  const buildPath = (prefix) => `${prefix}${root.dataset.live}&seen=${root.dataset.digest}`;
  const getEntry = (entryId) => document.getElementById(`entry-${entryId}`);
  const isSocketOpen = () => socket?.readyState === WebSocket.OPEN;

  function updateRoundHeadings() {
    for (const article of document.querySelectorAll("#entries > article")) {
      const isSameRound = article.previousElementSibling?.dataset.round === article.dataset.round;
      article.firstElementChild.toggleAttribute("hidden", isSameRound); // unlike assignment, a no-op if unchanged
    }
  }

  async function applyUpdate(update) {
    if (!update) return;
    await swaps.waitForRelease();
    if (update.layout !== root.dataset.layout) return location.reload();
    const { fragments = {}, entries = {}, revised = {}, full_log: fullLog } = update;
    for (const [id, html] of Object.entries(fragments)) swaps.morphElement(document.getElementById(id), html);
    if (fullLog && !Object.keys(entries).some(getEntry)) swaps.morphElement(document.getElementById("log"), fullLog);
    for (const [entryId, html] of Object.entries(entries)) {
      if (getEntry(entryId)) swaps.morphElement(getEntry(entryId), html);
      else document.getElementById("entries").insertAdjacentHTML("afterbegin", html);
    }
    for (const [entryId, html] of Object.entries(revised)) swaps.morphElement(getEntry(entryId), html);
    updateRoundHeadings();
    root.dataset.digest = update.digest;
    document.dispatchEvent(new CustomEvent("live:update", { detail: update }));
  }

  function setOnline(isOnline) {
    clearTimeout(offlineTimer);
    if (isOnline) offlineTimer = setTimeout(setOnline, OFFLINE_TIMEOUT_MS, false);
    if (offlineIndicator.hidden === isOnline) return;
    offlineIndicator.hidden = isOnline;
    document.dispatchEvent(new Event(isOnline ? "live:online" : "live:offline"));
  }

  function recordHeartbeat() {
    setOnline(true);
    clearTimeout(heartbeatTimer);
    heartbeatTimer = setTimeout(resynchronize, HEARTBEAT_TIMEOUT_MS);
  }

  function closeSocket() {
    clearTimeout(heartbeatTimer);
    if (socket) Object.assign(socket, { onopen: null, onmessage: null, onclose: null }).close();
    socket = null;
  }

  function openSocket() {
    closeSocket();
    nextConnectTime = Date.now() + RECONNECT_INTERVAL_MS;
    socket = new WebSocket(`${location.origin.replace("http", "ws")}${buildPath("/live")}`);
    socket.onopen = recordHeartbeat;
    socket.onmessage = ({ data }) => {
      recordHeartbeat();
      applyUpdate(JSON.parse(data));
    };
    socket.onclose = ({ code }) => (code === ACCESS_REVOKED_CODE ? location.reload() : pollServer());
  }

  async function pollServer() {
    if (isSocketOpen() || isPolling) return;
    isPolling = true;
    try {
      const response = await fetch(buildPath("/poll"), { signal: AbortSignal.timeout(POLL_TIMEOUT_MS) });
      if (response.status === 404) return location.reload();
      const update = response.status === 200 ? await response.json() : null;
      if (isSocketOpen()) return;
      setOnline(response.ok);
      await applyUpdate(update);
      if (response.ok && Date.now() > nextConnectTime) openSocket();
    } catch {
      setOnline(isSocketOpen());
    } finally {
      isPolling = false;
    }
  }

  // After a phone sleeps, its socket can report OPEN although the connection is lost.
  function resynchronize() {
    openSocket();
    pollServer();
  }

  addEventListener("offline", () => {
    closeSocket();
    setOnline(false);
  });
  addEventListener("online", resynchronize);
  addEventListener("pageshow", ({ persisted }) => persisted && resynchronize());
  document.addEventListener("visibilitychange", () => document.hidden || resynchronize());
  document.addEventListener("htmx:after:swap", () => {
    updateRoundHeadings();
    pollServer();
  });
  setInterval(pollServer, POLL_INTERVAL_MS);
  updateRoundHeadings();
  setOnline(true);
  openSocket();
}
