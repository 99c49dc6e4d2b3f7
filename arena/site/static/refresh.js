// On a live server, fetching the page again now and then, and swapping in the parts that are marked `data-live`.

// Notes what the reader has opened, ticked and sorted, and returns a function that does the same again.
function readersChoices() {
  const byId = (id) => document.getElementById(id);
  const opened = [...document.querySelectorAll("details[id]")].map(({ id, open }) => [id, { open }]);
  const ticked = [...document.querySelectorAll("input[type=checkbox][id]")].map(({ id, checked }) => [id, { checked }]);
  const sorted = [...document.querySelectorAll("[aria-sort]")].map((heading) => [heading.closest("table").id, heading.cellIndex, heading.ariaSort]);
  return () => {
    for (const [id, state] of [...opened, ...ticked]) Object.assign(byId(id) ?? {}, state);
    for (const table of document.querySelectorAll("table.sortable")) {
      const [, place, order] = sorted.find(([id]) => id === table.id) ?? [table.id, 0, "ascending"];
      sortBy(table, place, order);
    }
  };
}

async function refresh(lastSeen) {
  const response = await fetch(location.href, { cache: "no-cache" });
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    // A part that has the keyboard's focus is left for later, so that its reader does not lose their place.
    if (!fresh || fresh.innerHTML === lastSeen.get(part.id) || part.querySelector(":focus-visible")) continue;
    lastSeen.set(part.id, fresh.innerHTML);
    const restore = readersChoices();
    part.replaceChildren(...fresh.childNodes);
    restore();
    findBots();
  }
  showDeadlines();
}

addEventListener("DOMContentLoaded", async () => {
  const seconds = Number(document.body.dataset.refreshSeconds);
  const lastSeen = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));
  while (seconds) {
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    // If the server cannot be reached, the page stays as it is until the next try.
    if (!document.hidden) await refresh(lastSeen).catch(() => {});
  }
});
