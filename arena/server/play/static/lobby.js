// The forms before a game: adding and removing bots, and remembering the person's name.

// Some browsers refuse storage, and then nothing is remembered.
function remembered(key, value) {
  try {
    return value === undefined ? localStorage.getItem(key) : localStorage.setItem(key, value);
  } catch {
    return null;
  }
}

function setUpTableForm(form) {
  const [bots, most] = [byId("bots"), Number(form.dataset.maxSeats)];
  const update = () => {
    const people = Number(form.elements.people.value);
    const seats = people + bots.children.length;
    byId("seat-count").textContent = `${seats} of ${most} seats`;
    byId("add-bot").disabled = seats >= most;
    byId("open-table").textContent = people > 1 ? "Get a link for your friends" : "Deal";
  };
  byId("add-bot").addEventListener("click", () => {
    bots.append(byId("bot-row").content.cloneNode(true));
    bots.lastElementChild.querySelector("select").focus();
    update();
  });
  bots.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    target.closest("li").remove();
    update();
    byId("add-bot").focus();
  });
  form.addEventListener("change", update);
  // A second press would open a second table.
  form.addEventListener("submit", () => (byId("open-table").disabled = true));
  addEventListener("pageshow", () => {
    byId("open-table").disabled = false;
    update();
  });
}

addEventListener("DOMContentLoaded", () => {
  byId("fan")?.append(...["R7", "YS", "W", "G+2", "BR"].map(drawCard));
  if (byId("new-table")) setUpTableForm(byId("new-table"));
  const name = byId("your-name");
  if (!name) return;
  name.value ||= remembered("arena-name") ?? "";
  name.form.addEventListener("submit", () => remembered("arena-name", name.value));
});
