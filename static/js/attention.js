// Scrolls the acting combatant into view, and alerts a player when their input is required.

{
  const isInputRequired = () => Boolean(document.querySelector(".player #turn.input-required"));
  let wasInputRequired = isInputRequired();
  let actingRowId;

  // Scrolls only the list, and only when the turn changes, so that the GM can scroll it in between.
  function scrollToActingRow() {
    const row = document.querySelector("#order [aria-current]");
    if (!row || row.id === actingRowId) return;
    actingRowId = row.id;
    const list = row.closest(".area-order");
    const top = row.offsetTop - list.scrollTop;
    if (top < 0 || top + 2 * row.offsetHeight > list.clientHeight) list.scrollTop = row.offsetTop - list.clientHeight / 4;
  }

  document.addEventListener("live:update", () => {
    requestAnimationFrame(scrollToActingRow); // reading offsets now would force a layout
    if (isInputRequired() && !wasInputRequired) {
      scrollTo(0, 0);
      if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(120);
    }
    wasInputRequired = isInputRequired();
  });
  requestAnimationFrame(scrollToActingRow);
}
