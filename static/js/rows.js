// Appends a blank row when a table's last blank row receives input, so that one save can add several rows.

const incrementIndex = (text) => text.replace(/-(\d+)-/g, (_, index) => `-${+index + 1}-`);
const rowTemplates = new Map(); // each blank row, to an unedited clone of it

for (const input of document.querySelectorAll(".struct-row [placeholder]")) {
  const row = input.closest(".struct-row");
  rowTemplates.set(row, row.cloneNode(true));
}

document.addEventListener("input", ({ target }) => {
  const row = target.closest(".struct-row");
  const newRow = rowTemplates.get(row);
  if (!newRow) return;
  for (const element of newRow.querySelectorAll("*")) {
    for (const name of ["id", "name", "for", "aria-describedby"]) {
      if (element.hasAttribute(name)) element.setAttribute(name, incrementIndex(element.getAttribute(name)));
    }
  }
  rowTemplates.delete(row);
  rowTemplates.set(newRow, newRow.cloneNode(true));
  row.after(newRow);
});
