// Shows pending seat requests to the GM, and posts the answers.

{
  const tray = document.getElementById("seat-requests");
  const POLL_INTERVAL_MS = 2500;
  const TIMEOUT_MS = 10000;
  // A click that began before a card appeared or moved was meant for something else.
  const CLICK_DELAY_MS = 500;
  let clickTimer, isPolling;

  function suspendClicks() {
    tray.classList.add("suspended");
    clearTimeout(clickTimer);
    clickTimer = setTimeout(() => tray.classList.remove("suspended"), CLICK_DELAY_MS);
  }

  function setDisabled(card, isDisabled) {
    for (const button of card.querySelectorAll("button")) button.disabled = isDisabled;
  }

  function renderRequests(html) {
    const cards = [...new DOMParser().parseFromString(html, "text/html").body.children];
    const isHovered = tray.matches(":hover") && matchMedia("(hover: hover)").matches;
    for (const card of [...tray.children].filter(({ id }) => !cards.some((pending) => pending.id === id))) {
      setDisabled(card, true);
      if (isHovered) continue; // removing it would move another card under the pointer
      card.remove();
      suspendClicks();
    }
    for (const card of cards.filter(({ id }) => !document.getElementById(id))) {
      tray.append(card);
      if (!isHovered) suspendClicks();
    }
  }

  async function pollRequests() {
    if (document.hidden || !navigator.onLine || isPolling) return;
    isPolling = true;
    try {
      const response = await fetch(tray.dataset.url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
      if (response.ok) renderRequests(await response.text());
    } catch {
      // The next poll retries.
    } finally {
      isPolling = false;
    }
  }

  tray.addEventListener("submit", async (event) => {
    event.preventDefault();
    const card = event.target;
    const status = card.querySelector("[data-status]");
    setDisabled(card, true);
    try {
      const body = new URLSearchParams(new FormData(card));
      const response = await fetch(event.submitter.formAction, { method: "POST", body, signal: AbortSignal.timeout(TIMEOUT_MS) });
      const isAnswered = response.ok || response.status === 422;
      status.textContent = isAnswered ? await response.text() : `Error ${response.status}. Reload the page.`;
      setDisabled(card, isAnswered);
    } catch {
      status.textContent = "The server did not answer. Try again.";
      setDisabled(card, false);
    }
  });

  document.addEventListener("visibilitychange", pollRequests);
  setInterval(pollRequests, POLL_INTERVAL_MS);
  pollRequests();
}
