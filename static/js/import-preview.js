// The import preview. Its options form is sent on every change, and its state is the URL's query string.

{
  const optionsForm = document.getElementById("import-options");
  let isPageChange = false;

  optionsForm.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
    // A submit button overrides the hidden input of its name. Empty values are defaults, and would bloat the URL.
    const { body } = ctx.request;
    for (const [name, value] of new Map(body)) value ? body.set(name, value) : body.delete(name);
    isPageChange = ctx.sourceEvent.submitter?.name === "page";
  });

  document.addEventListener("htmx:after:swap", () => {
    if (isPageChange) document.getElementById("rows-title").focus();
  });

  // Until the response arrives, the confirmation's URL lacks the latest change.
  document.addEventListener("click", (event) => {
    if (!event.target.closest("#import-confirm button") || !optionsForm.matches(".htmx-request")) return;
    event.preventDefault();
    banner.show("The preview was still updating. Check it, and press Import again.", { tint: "warn" });
  });
}
