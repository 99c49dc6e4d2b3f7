// Sorting, finding a bot, and the heat map's readout. Every page can be read without them.

const NAME_ORDER = new Intl.Collator(undefined, { numeric: true });

// Puts a table's rows in the order that its headings state.
function sortRows(table) {
  const heading = table.querySelector("[aria-sort]");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? 1 : -1;
  const text = (cell) => cell.dataset.text ?? cell.textContent;
  const compare = (a, b) => ("value" in a.dataset ? a.dataset.value - b.dataset.value : NAME_ORDER.compare(text(a), text(b)));
  const byRank = (a, b) => compare(a.cells[0], b.cells[0]);
  const byColumn = (a, b) => sign * compare(a.cells[heading.cellIndex], b.cells[heading.cellIndex]);
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort((a, b) => byColumn(a, b) || byRank(a, b)));
}

// Sorts a table by the heading at this place.
function sortBy(table, place, order) {
  for (const heading of table.tHead.rows[0].cells) heading.ariaSort = heading.cellIndex === place ? order : null;
  sortRows(table);
}

function sortOnClick({ target }) {
  const heading = target.closest("table.sortable thead button")?.closest("th");
  if (!heading) return;
  const order = { ascending: "descending", descending: "ascending" }[heading.ariaSort] ?? heading.dataset.first;
  sortBy(heading.closest("table"), heading.cellIndex, order);
}

// Text as it is searched: in lower case, without accents, and without the marks that people type in many ways.
function searchable(text) {
  const unaccented = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" }; // Unicode does not decompose these
  const letters = text.toLowerCase().normalize("NFKD").replace(/[\p{M}\p{Z}\p{Lm}\p{Pc}\p{Pd}\p{Pi}\p{Pf}\p{Ps}\p{Pe}`'",.]/gu, "");
  return letters.replace(/./gu, (letter) => unaccented[letter] ?? letter);
}

// Shows only the bots whose label or name holds every word in the search box, and says what else was found.
function findBots() {
  const box = document.getElementById("find");
  if (!box) return;
  const words = box.value.split(/\s+/).map(searchable).filter(Boolean);
  const matches = (node) => words.every((word) => searchable(node.dataset.find).includes(word));
  const rows = [...document.getElementById("ranking").rows];
  for (const row of rows) row.hidden = !matches(row);

  const unranked = [...document.querySelectorAll("li[data-find]")].filter(matches).map((item) => {
    const section = item.closest("section").id;
    const link = Object.assign(document.createElement("a"), { href: `#${section}` });
    link.append(item.querySelector("bdi").cloneNode(true), ` is ${section}.`);
    return link;
  });
  const shown = rows.filter((row) => !row.hidden).length;
  const summary = shown || unranked.length ? `${shown} of ${rows.length} in the standings.` : "No bot has such a name.";
  document.getElementById("found").replaceChildren(...(words.length ? [summary, ...unranked.flatMap((link) => [" ", link])] : []));
}

function readSquare({ target }) {
  if (!target.dataset?.record) return;
  const [above, tied, below] = target.dataset.record.split(" ").map(Number);
  const nameIn = (row) => Object.assign(document.createElement("bdi"), { textContent: row.querySelector("a").title });
  const opponent = target.closest("tbody").rows[target.cellIndex - 1];
  const games = `: ${above} above, ${tied ? `${tied} tied, ` : ""}${below} below`;
  document.getElementById("readout").replaceChildren(nameIn(target.parentNode), " against ", nameIn(opponent), games);
}

addEventListener("DOMContentLoaded", () => {
  for (const table of document.querySelectorAll("table.sortable")) table.tHead.rows[0].cells[0].ariaSort = "ascending";
  document.getElementById("find")?.addEventListener("input", findBots);
  document.addEventListener("click", sortOnClick);
  document.addEventListener("pointerover", readSquare);
});
// Going Back fills the search box in again, with no input event, and in some browsers only after `pageshow`.
addEventListener("pageshow", () => setTimeout(findBots));
