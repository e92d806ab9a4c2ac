// Defers the submission of an htmx form until the page's scripts have run; the browser would submit it natively.
// Loaded without `defer`, so that it runs before any form is parsed.

{
  let pendingEvent;

  function deferSubmission(event) {
    if (!event.target.matches("[hx-post], [hx-get]")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    pendingEvent ??= event;
  }

  addEventListener("submit", deferSubmission, true);
  document.addEventListener("DOMContentLoaded", () => {
    removeEventListener("submit", deferSubmission, true);
    htmx.process(document.body); // htmx initializes on a timer, which may not have fired yet
    pendingEvent?.target.requestSubmit(pendingEvent.submitter);
  });
}
