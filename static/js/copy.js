// Copies a link with execCommand, because the Clipboard API is unavailable over plain HTTP.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  document.getElementById(button.dataset.copy).select();
  if (!document.execCommand("copy")) return;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 2000);
});
