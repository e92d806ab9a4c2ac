// The encounter setup form: sets a flag for a whole side, and saves edits before a link navigates away.

const setupForm = document.getElementById("plan");
let isEdited = false;

setupForm.addEventListener("input", () => { isEdited = true; });
setupForm.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-then]");
  if (!link || !isEdited) return;
  event.preventDefault();
  const button = document.getElementById("save-then");
  button.value = link.dataset.then;
  setupForm.requestSubmit(button);
});

// The checkbox that applies a flag to the combatants of `side` that are added by this form.
const getArrivalsCheckbox = (side, flag) => setupForm.querySelector(`[name="side_flags"][value="${side}-${flag}"]`);

// Checks the flag for a whole side, or clears it if every checkbox is already checked.
setupForm.addEventListener("click", ({ target }) => {
  const { side, tick } = target.dataset;
  if (!tick) return;
  const rows = [...setupForm.querySelectorAll(".line-up > div")].filter((row) => row.querySelector("select").value === side);
  const checkboxes = rows.flatMap((row) => row.querySelector(`[name$="-${tick}"]`) ?? []);
  checkboxes.push(getArrivalsCheckbox(side, tick));
  const isChecked = checkboxes.some((checkbox) => !checkbox.checked);
  for (const checkbox of checkboxes) checkbox.checked = isChecked;
  isEdited = true;
});

// A combatant that is moved to a side also gets the flags that were set for that whole side.
setupForm.addEventListener("change", ({ target }) => {
  if (!target.matches(".line-up select")) return;
  for (const flag of ["hidden", "surprised"]) {
    const checkbox = target.parentElement.querySelector(`[name$="-${flag}"]`);
    if (checkbox && getArrivalsCheckbox(target.value, flag)?.checked) checkbox.checked = true;
  }
});
