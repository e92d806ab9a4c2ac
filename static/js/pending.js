// Sets data-pending on a pressed control until its request ends, so that the press shows before the response.

{
  const requestsByControl = new WeakMap();

  // panel.js passes `pressedLink` for a request that it starts itself.
  const getControl = ({ request, pressedLink, sourceElement }) =>
    request.submitter ?? pressedLink ?? (sourceElement.matches("a, button") ? sourceElement : null);

  document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
    const control = getControl(ctx);
    if (!control) return;
    requestsByControl.set(control, ctx);
    control.toggleAttribute("data-pending", true);
  });

  // A request that was replaced by another from the same control must not clear the attribute.
  document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    const control = getControl(ctx);
    if (requestsByControl.get(control) === ctx) control.removeAttribute("data-pending");
  });
}
