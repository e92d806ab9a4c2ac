// Back must not refill the fields that add combatants: their submission has already added them.
// autocomplete="off" on those fields covers a page that is fetched again.

{
  const { form } = document.getElementById("id_side");
  let isSubmitted = false;
  form.addEventListener("submit", () => (isSubmitted = true));
  // A page from the back/forward cache also lacks the rows of those combatants.
  addEventListener("pageshow", ({ persisted }) => persisted && isSubmitted && location.reload());
}
