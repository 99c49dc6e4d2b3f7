// Sorting, finding a bot, and the heat map's readout. Every page can be read without them.

function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];
  const names = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) =>
    "value" in a.dataset ? a.dataset.value - b.dataset.value : names.compare(a.textContent, b.textContent);

  headings[0].ariaSort = "ascending";
  headings.forEach((heading, column) => {
    heading.querySelector("button").addEventListener("click", () => {
      const order = { ascending: "descending", descending: "ascending" }[heading.ariaSort] ?? heading.dataset.first;
      const sign = order === "ascending" ? 1 : -1;
      for (const other of headings) other.ariaSort = other === heading ? order : null;
      table.tBodies[0].append(...rows.toSorted((a, b) => sign * compare(a.cells[column], b.cells[column])));
    });
  });
}

function findBots(event) {
  const wanted = event.target.value.trim().toLowerCase();
  for (const row of document.querySelectorAll("#standings tbody tr")) {
    row.hidden = !row.cells[1].textContent.toLowerCase().includes(wanted);
  }
}

function readSquare({ target, currentTarget }) {
  if (!target.dataset.record) return;
  const [above, level, below] = target.dataset.record.split(" ").map(Number);
  const nameIn = (row) => row.querySelector("bdi").cloneNode(true);
  const opponent = currentTarget.tBodies[0].rows[target.cellIndex - 1];
  const games = `: ${above} above, ${level ? `${level} level, ` : ""}${below} below`;
  document.getElementById("readout").replaceChildren(nameIn(target.parentNode), " against ", nameIn(opponent), games);
}

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("table.sortable").forEach(makeSortable);
  document.getElementById("find")?.addEventListener("input", findBots);
  document.querySelector("table.heat")?.addEventListener("pointerover", readSquare);
});
