// On a live server, fetching the page again now and then, and swapping in the parts that are marked `data-live`.

async function refresh(lastSeen) {
  const response = await fetch(location.href, { cache: "no-cache" });
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    // A part that has the keyboard's focus is left for later, so that its reader does not lose their place.
    if (!fresh || fresh.innerHTML === lastSeen.get(part.id) || part.contains(document.activeElement)) continue;
    lastSeen.set(part.id, fresh.innerHTML);
    part.replaceChildren(...fresh.childNodes);
    if (part.id === "ranking") {
      sortRows(part.closest("table"));
      findBots();
    }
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
