// The editor's page: Ace in place of the text area, and saving the draft as it is typed.

{
  const SAVE_MS = 800;
  const form = document.getElementById("draft");
  const area = form.elements.text;
  const saved = document.getElementById("saved");
  // What the server may not have yet is kept in the tab, so that a reload or a lost connection loses nothing.
  const unsavedKey = `arena-draft ${form.dataset.owner} ${form.elements.language.value}`;

  const holder = Object.assign(document.createElement("div"), { id: "editor" });
  area.after(holder);
  area.hidden = true;
  const editor = ace.edit(holder, {
    value: sessionStorage.getItem(unsavedKey) ?? area.value,
    useWorker: false,
    showPrintMargin: false,
    showFoldWidgets: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: area.labels[0].textContent,
    fontSize: 14,
  });
  editor.session.setMode(`ace/mode/${area.dataset.mode}`);

  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const setTheme = () => {
    const scheme = document.documentElement.style.colorScheme || (prefersDark.matches ? "dark" : "light");
    editor.setTheme(`ace/theme/${scheme === "dark" ? "github_dark" : "github_light_default"}`);
  };
  prefersDark.addEventListener("change", setTheme);
  new MutationObserver(setTheme).observe(document.documentElement, { attributeFilter: ["style"] });
  setTheme();

  let timer;
  const say = (text, failed) => Object.assign(saved, { textContent: text, className: failed ? "alarm" : "note" });
  const save = async () => {
    const text = area.value;
    const request = { method: "POST", body: new URLSearchParams(new FormData(form)), headers: { Accept: "application/json" } };
    const answer = await fetch(form.getAttribute("action"), request).then((response) => response.json()).catch(() => null);
    if (text !== area.value) return;
    if (!answer || answer.detail) return say(answer?.detail ?? "Not saved. It is kept in this tab: reload when you are back online.", true);
    sessionStorage.removeItem(unsavedKey);
    say("Saved");
  };
  const noteChange = () => {
    area.value = editor.getValue();
    sessionStorage.setItem(unsavedKey, area.value);
    say("");
    clearTimeout(timer);
    timer = setTimeout(save, SAVE_MS);
  };
  editor.on("change", noteChange);
  editor.commands.addCommand({ name: "save", bindKey: { win: "Ctrl-S", mac: "Command-S" }, exec: save });
  if (editor.getValue() !== area.value) noteChange();
  else sessionStorage.removeItem(unsavedKey);

  form.addEventListener("submit", () => clearTimeout(timer));
  document.querySelector("[value=start]").form.addEventListener("submit", () => {
    clearTimeout(timer);
    sessionStorage.removeItem(unsavedKey);
  });
}
