// Answering a question by mouse, touch or keys. An answer is the index of an entry in the question's `legal`.

const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PX = 24;
const ACTION_KEYS = { draw: "D", accept: "D", pass: "P", challenge: "C", catch: "C" };

function actionLabel(action, { question, table }) {
  if (action === "pass") return question.phase === "catch" ? "Let it go" : "Keep it";
  return { draw: "Draw", accept: `Take ${table.pending}`, challenge: "Challenge", catch: "Catch!" }[action];
}

class Controls {
  // `send` takes a command and resolves to the answer's status. `changed` is called when the prompt may be out of date.
  constructor(send, changed) {
    Object.assign(this, { send, changed, answered: 0, picking: null, called: false, usesKeys: false, paused: false });
    this.hand = new OwnHand(byId("own-hand"));
    this.listenToPointer();
    addEventListener("keydown", (event) => this.onKey(event));
    byId("hint").addEventListener("click", () => this.question && this.send({ kind: "hint", question: this.question.number }));
    byId("go-on").addEventListener("click", () => this.answer(0));
    byId("uno").addEventListener("click", () => {
      this.called = this.view.may_call && !this.called;
      this.render();
    });
    this.hand.root.addEventListener("click", ({ target }) => this.choose(target.closest("button")));
  }

  // The question that is open to this person, if any.
  get question() {
    const question = this.view?.question;
    return question && question.number !== this.answered && !this.paused ? question : null;
  }

  get legal() {
    return this.question?.legal ?? [];
  }

  show(view, animated) {
    const isNew = view.question?.number !== this.view?.question?.number;
    this.view = view;
    this.called &&= view.may_call;
    if (isNew) Object.assign(this, { picking: null, hasFailed: false });
    this.hand.setCards(view.hand, animated);
    this.render();
    if (isNew) this.moveFocus();
  }

  pause(paused) {
    if (paused === this.paused) return;
    this.paused = paused;
    if (this.view) this.render();
  }

  render() {
    const { question, legal } = this;
    const hinted = legal[question?.hint];
    const entries = legal.map((entry, index) => ({ ...entry, index, hinted: entry === hinted }));
    const colors = entries.filter(({ color, card }) => color && (!card || card === this.picking));
    const others = entries.filter(({ action }) => action in ACTION_KEYS);
    this.hand.mark(legal, hinted, this.picking);
    this.fill(byId("choices"), others, (entry) => this.actionButton(entry));
    this.fill(byId("picker"), colors, (entry) => this.colorButton(entry));
    byId("picker").hidden = !colors.length;
    byId("hint").setAttribute("aria-disabled", !question);
    byId("uno").setAttribute("aria-disabled", !this.view.may_call);
    byId("uno").setAttribute("aria-pressed", this.called);
    byId("go-on").disabled = !question;
    byId("pile").classList.toggle("drawable", legal.some(({ action }) => ["draw", "accept"].includes(action)));
    byId("game").dataset.question = question?.number ?? "";
    this.changed();
  }

  // Buttons are made again only for other entries, so that a view that comes during a press does not lose it.
  fill(parent, entries, makeButton) {
    const key = [this.question?.number, ...entries.map(({ index }) => index)].join();
    if (parent.key !== key) parent.replaceChildren(...entries.map(makeButton));
    parent.key = key;
    entries.forEach(({ hinted }, at) => parent.children[at].classList.toggle("hinted", hinted));
  }

  button({ index }, className, key, ...children) {
    const button = Object.assign(element("button", className, ...children), { type: "button", title: `Key: ${key}` });
    button.setAttribute("aria-keyshortcuts", key);
    button.addEventListener("click", () => this.answer(index));
    return button;
  }

  actionButton(entry) {
    const urged = this.legal.length === 1 || entry.action === "catch";
    const label = actionLabel(entry.action, this.view);
    const button = this.button(entry, urged ? "play-button main" : "play-button", ACTION_KEYS[entry.action], label);
    button.dataset.action = entry.action;
    return button;
  }

  colorButton(entry) {
    const held = this.view.hand.filter((card) => card[0] === entry.color).length;
    const chip = suitChip(entry.color, SUITS[entry.color].name);
    const button = this.button(entry, "color", entry.color, chip, element("small", "", `you hold ${held}`));
    Object.assign(button.style, { background: SUITS[entry.color].fill, color: SUITS[entry.color].ink });
    return button;
  }

  // A card of the hand was pressed. A wild has an entry for each colour, so it opens the picker.
  choose(button) {
    const index = button ? this.legal.findIndex(({ card }) => card === button.dataset.card) : -1;
    if (index < 0) return this.pick(null);
    this.hand.chosen = button;
    if (this.legal[index].color) this.pick(this.picking === button.dataset.card ? null : button.dataset.card);
    else this.answer(index);
  }

  pick(card) {
    if (card === this.picking) return;
    this.picking = card;
    this.render();
    if (card) this.moveFocus();
    else if (this.usesKeys) this.hand.chosen.focus();
  }

  async answer(choice) {
    const { question, called } = this;
    if (!question) return;
    this.answered = question.number;
    this.picking = null;
    this.render();
    const status = await this.send({ kind: "answer", question: question.number, choice, uno: called });
    if (status === 200 || this.answered !== question.number) return;
    this.answered = 0; // it may not have arrived; if it did, the next view takes the question away
    this.hasFailed = true;
    this.render();
  }

  // What the arrow keys move through.
  stops() {
    if (!byId("scores").hidden) return [byId("go-on")];
    if (!byId("picker").hidden) return [...byId("picker").children];
    return [...document.querySelectorAll("#own-hand .playable, #choices button")];
  }

  moveFocus() {
    const isElsewhere = document.activeElement.closest("#beside, header");
    if (!this.question || isElsewhere || (!this.usesKeys && byId("scores").hidden)) return;
    // No colour gets the focus, or else a second Enter on a wild would name it.
    const target = byId("picker").hidden ? this.stops()[0] : byId("picker");
    target?.focus({ preventScroll: true });
  }

  listenToPointer() {
    let [isTouch, last] = [false, { timeStamp: -Infinity }];
    addEventListener("pointerdown", ({ pointerType }) => {
      isTouch = pointerType === "touch";
      this.usesKeys = false;
    });
    // The second half of a double click or tap would land on whatever the first half brought up.
    const dropSecondPress = (event) => {
      const isNear = Math.hypot(event.x - last.x, event.y - last.y) < DOUBLE_TAP_PX;
      const isDoubleTap = isTouch && event.detail && isNear && event.timeStamp - last.timeStamp < DOUBLE_TAP_MS;
      last = event;
      if (event.detail < 2 && !isDoubleTap) return;
      event.stopPropagation();
      event.preventDefault();
    };
    byId("felt").addEventListener("click", dropSecondPress, { capture: true });
    byId("table").addEventListener("click", ({ target }) => {
      if (target.closest("#pile.drawable")) this.press("D");
      else this.pick(null);
    });
  }

  press(key) {
    byId("dock").querySelector(`[aria-keyshortcuts="${key}"]`)?.click();
  }

  onKey(event) {
    if (event.ctrlKey || event.altKey || event.metaKey || !this.view) return;
    this.usesKeys = true;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) {
      const stops = this.stops();
      const at = stops.indexOf(document.activeElement);
      stops.at(at < 0 ? 0 : (at + step) % stops.length)?.focus();
      event.preventDefault();
    } else if (event.repeat) {
      if (["Enter", " "].includes(event.key)) event.preventDefault(); // a held key would play the next card too
    } else if (event.key === "Escape") this.pick(null);
    else if (/^[a-z]$/i.test(event.key)) this.press(event.key.toUpperCase());
  }
}
