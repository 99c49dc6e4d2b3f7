// The server's own pages: uploading, copying, and keeping the parts marked `data-follow` up to date.
// A part is `data-busy` while it is about to change. One that `data-settles` never changes after that.

const BUSY_MS = 700;
const QUIET_MS = 3000;

const shown = new Map([...document.querySelectorAll("[data-follow]")].map((part) => [part.id, textOf(part)]));

// The token of a form differs with every answer, so it is no sign of a change.
function textOf(part) {
  return part.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
}

async function follow() {
  const response = await fetch(location.href, { cache: "no-store" });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-follow]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh || textOf(fresh) === shown.get(part.id)) continue;
    shown.set(part.id, textOf(fresh));
    const stops = (within) => [...within.querySelectorAll("a, button, summary, pre")];
    const focused = stops(part).indexOf(document.activeElement);
    for (const opened of part.querySelectorAll("details[open]")) page.getElementById(opened.id)?.setAttribute("open", "");
    part.toggleAttribute("data-busy", fresh.hasAttribute("data-busy"));
    part.replaceChildren(...fresh.childNodes);
    stops(part)[focused]?.focus({ preventScroll: true });
  }
  showDeadlines();
}

let timer;
async function keepFollowing() {
  // If the server cannot be reached, the page stays as it is until the next try.
  const isSettled = !document.querySelector("[data-busy]") && document.querySelector("[data-settles]");
  if (!document.hidden && !isSettled) await follow().catch(() => {});
  followSoon();
}

function followSoon() {
  clearTimeout(timer);
  timer = setTimeout(keepFollowing, document.querySelector("[data-busy]") ? BUSY_MS : QUIET_MS);
}

function upload(form, files) {
  const state = document.getElementById("upload-state");
  const button = form.querySelector("button");
  const say = (text, failed) => {
    state.textContent = text;
    state.className = failed ? "alarm" : "";
  };
  if (button.disabled || !files.length) return;
  if (files.reduce((bytes, file) => bytes + file.size, 0) > form.dataset.mostMb * 2 ** 20) {
    return say(`That is over the limit of ${form.dataset.mostMb} MB. Leave out build output, libraries and training data.`, true);
  }
  const data = new FormData(form);
  data.delete("file");
  for (const file of files) data.append("file", file);
  const request = new XMLHttpRequest(); // fetch cannot tell how much has been sent
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.upload.onprogress = (event) => say(`Sending: ${Math.round((100 * event.loaded) / event.total)}%`);
  request.onloadend = () => {
    button.disabled = false;
    if (request.status === 202) {
      say("");
      form.reset();
      scrollTo(0, 0); // to where its verdict comes
    } else if (request.status === 200) {
      say("You are no longer signed in, so nothing was uploaded. Reload the page.", true);
    } else if (request.status === 413 && !request.response) {
      say("Something between you and the contest refuses a file of this size. Make it smaller, or tell the organiser.", true);
    } else {
      say(request.response?.detail ?? "The upload was cut off. Check your connection, and try again.", true);
    }
    keepFollowing();
  };
  button.disabled = true;
  request.send(data);
}

const form = document.getElementById("upload");
if (form) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    upload(form, [...form.elements.file.files]);
  });
  // The whole page takes a drop, since a near miss would otherwise open the file in its place.
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      event.preventDefault();
      form.classList.toggle("over", name === "dragover");
    });
  }
  document.addEventListener("drop", ({ dataTransfer }) => {
    if (![...dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) return upload(form, [...dataTransfer.files]);
    const state = document.getElementById("upload-state");
    state.textContent = "That is a folder. Drop the files that are in it, or a zip of it.";
    state.className = "alarm";
  });
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const field = document.getElementById(button.dataset.copy);
    field.select();
    button.textContent = await navigator.clipboard?.writeText(field.value).then(() => "Copied", () => "") || "Selected";
  });
}

if (shown.size) followSoon();
