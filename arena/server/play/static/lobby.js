// The forms before a game: adding and removing bots, and remembering the person's name and choices.

// Some browsers refuse storage, and then nothing is remembered.
function remembered(storage, key, value) {
  try {
    return value === undefined ? window[storage].getItem(key) : window[storage].setItem(key, value);
  } catch {
    return null;
  }
}

// Fills the form in as it was last sent from this tab. A new tab begins with what the server suggests.
function restoreChoices(form) {
  const last = new URLSearchParams(remembered("sessionStorage", "arena-table") ?? "");
  if (!last.size || form.querySelector(".play-problems")) return;
  const rows = last.getAll("bots").map((bot) => {
    const row = byId("bot-row").content.firstElementChild.cloneNode(true);
    row.querySelector("select").value = bot;
    return row;
  });
  byId("bots").replaceChildren(...rows.filter((row) => row.querySelector("select").value));
  for (const field of form.querySelectorAll(".segments input, .play-switches [name]")) {
    if (field.type === "checkbox") field.checked = last.has(field.name);
    else if (field.type === "radio") field.checked ||= field.value === last.get(field.name);
    else field.value = last.get(field.name);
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
  form.addEventListener("submit", () => remembered("sessionStorage", "arena-table", new URLSearchParams(new FormData(form))));
  restoreChoices(form);
  addEventListener("pageshow", update);
}

addEventListener("DOMContentLoaded", () => {
  byId("fan")?.append(...["R7", "YS", "W", "G+2", "BR"].map(drawCard));
  if (byId("new-table")) setUpTableForm(byId("new-table"));
  const name = byId("your-name");
  if (!name) return;
  name.value ||= remembered("localStorage", "arena-name") ?? "";
  name.form.addEventListener("submit", () => remembered("localStorage", "arena-name", name.value));
});
