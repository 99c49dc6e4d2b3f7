// The replay viewer: moving through the recorded frames by the controls, the keys and the address. It knows no rules.

const FRAME_MS = 750;
const FRAME_LENGTHS = { pass: 0.45, skip: 0.7, round_start: 2, round_end: 3.5 }; // in multiples of FRAME_MS
const ADDRESS_MS = 350; // Safari refuses more than 100 changes of address in 30 seconds
const LOG_LINES = 40;

const cardsIn = (hand) => (hand ? hand.split(" ") : []);

// The table after each frame. A frame holds only what changed.
function tablesOf({ frames, names }) {
  let table = { round: 0, pile: 0, color: "W", direction: 1, scores: names.map(() => 0), hands: {} };
  return frames.map((frame) => {
    table = { ...table, ...frame.table, hands: { ...table.hands, ...frame.table?.hands } };
    return table;
  });
}

// What TableView draws for one frame, with the cards that `viewer` could not see face down.
function stateOf(seen, table, viewer) {
  const seats = [...table.scores.keys()];
  const hands = seats.map((seat) => {
    const cards = cardsIn(table.hands[seat]);
    const visible = viewer === null || viewer === seat ? cards : cardsIn(seen.shown?.[seat]);
    return cards.map((_, at) => visible[at] ?? BACK);
  });
  const acting = seats.filter((seat) => seat === (seen.seat ?? seen.winner) || seen.ranks?.[seat] === 1);
  return { ...table, hands, viewer, acting, ranks: seen.ranks, callout: calloutOf(seen) };
}

class ReplayViewer {
  constructor(recording) {
    const { frames, names, fullNames, goal } = recording;
    Object.assign(this, { frames, names, tables: tablesOf(recording), at: 0, viewer: null, timer: null });
    this.last = frames.length - 1;
    this.starts = this.where((frame) => frame.event === "round_start");
    this.ends = this.where((frame) => frame.event === "round_end");
    this.choices = new Choices(recording);
    this.table = new TableView(byId("table"), names, fullNames);
    const history = [0, ...this.ends].map((at) => this.tables[at].scores);
    this.chart = new ScoreChart(history, goal, (round) => this.jump(this.starts[Math.max(round, 1) - 1] ?? this.last));
    this.luck = new LuckChart(recording, this.starts, (at) => this.jump(at));
    byId("scrub").max = this.last;
    byId("round").append(...this.starts.map((at, index) => new Option(`${index + 1} of ${this.starts.length}`, at)));
    // The address of a file on one person's disk is of no use to another.
    byId("share").hidden = location.protocol === "file:";
    this.listen();
    this.followAddress();
  }

  where(test) {
    return [...this.frames.keys()].filter((at) => test(this.frames[at]));
  }

  seen(at = this.at) {
    return seenBy(this.frames[at], this.viewer);
  }

  listen() {
    const next = (stops) => this.jump(stops.find((at) => at > this.at) ?? this.last);
    const nextChoice = (among) => this.jumpToChoice(among.find((each) => each.number > (this.choice?.number ?? 0)));
    const isBefore = (each) => each.at < this.at || each.number < this.choice?.number;
    const buttons = {
      "choice-back": () => this.jumpToChoice(this.choices.visible.findLast(isBefore), 0),
      "choice-forward": () => nextChoice(this.choices.visible),
      "next-mistake": () => nextChoice(this.choices.mistakes),
      play: () => (this.timer ? this.jump(this.at) : this.play()),
      back: () => this.jump(this.at - 1),
      forward: () => this.jump(this.at + 1),
      earlier: () => this.jump(this.starts.findLast((at) => at < this.at) ?? 0),
      later: () => next(this.starts),
      moment: () => next(this.moments),
      share: () => this.share(),
      "whole-round": () => this.showLog(Infinity),
    };
    for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
    byId("scrub").addEventListener("input", ({ target }) => this.jump(Number(target.value)));
    byId("round").addEventListener("change", ({ target }) => this.jump(Number(target.value)));
    byId("view").addEventListener("change", ({ target }) => {
      this.watchAs(target.value);
      this.show(this.at);
      this.writeAddress();
    });
    addEventListener("hashchange", () => this.followAddress());
    // The skip link would put its own target in the address, in place of the move.
    document.querySelector(".skip").addEventListener("click", (event) => {
      event.preventDefault();
      byId("main").focus();
    });
    this.listenToKeys({
      " ": buttons.play,
      ArrowLeft: buttons.back,
      ArrowRight: buttons.forward,
      PageUp: buttons.earlier,
      PageDown: buttons.later,
      ",": buttons["choice-back"],
      ".": buttons["choice-forward"],
      m: buttons["next-mistake"],
      M: buttons["next-mistake"],
      n: buttons.moment,
      N: buttons.moment,
      Home: () => this.jump(0),
      End: () => this.jump(this.last),
    });
  }

  // The keys of the legend do the same wherever the focus is, so buttons are pressed with Enter and menus are changed
  // with Up and Down. Only an open menu, a heading that opens, and a table that scrolls sideways keep their own keys.
  listenToKeys(actions) {
    const isOurs = ({ key, target, altKey, ctrlKey, metaKey }) => {
      const scrollsSideways = target.matches(".scrolls") && key.startsWith("Arrow");
      const opens = target.matches("summary") && key === " ";
      return key in actions && !(altKey || ctrlKey || metaKey || scrollsSideways || opens || target.matches("option"));
    };
    addEventListener("keydown", (event) => {
      if (!isOurs(event)) return;
      event.preventDefault();
      // Firefox lets a menu act on a key even when that is prevented, unless the menu has lost the focus.
      if (event.target.matches("select")) byId("main").focus({ preventScroll: true });
      actions[event.key]();
    });
    // A button is pressed when Space comes up.
    addEventListener("keyup", (event) => isOurs(event) && event.preventDefault());
  }

  watchAs(choice) {
    this.viewer = choice === "" ? null : Number(choice);
    byId("view").value = choice;
    for (const node of document.querySelectorAll("[data-known-to]")) {
      node.hidden = this.viewer !== null && node.dataset.knownTo !== choice;
    }
    byId("luck-hidden").hidden = this.viewer === null;
    this.choices.watchAs(this.viewer);
    byId("next-mistake").disabled = !this.choices.mistakes.length;
    this.moments = this.where((frame) => calloutOf(seenBy(frame, this.viewer))?.notable);
    const mark = (kind) => (at) => {
      const node = element("i", kind);
      node.style.left = `${(100 * at) / this.last}%`;
      return node;
    };
    const mistakes = this.choices.mistakes.map((choice) => mark("mistake")(choice.at));
    byId("marks").replaceChildren(...this.starts.map(mark("round")), ...this.moments.map(mark("notable")), ...mistakes);
  }

  followAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    clearTimeout(this.addressTimer);
    this.addressTimer = null;
    this.watchAs(Object.keys(this.names).includes(wanted.get("seat")) ? wanted.get("seat") : "");
    this.pause();
    const [, move, after] = /^(\d+)(?:\.(\d+))?$/.exec(wanted.get("at")) ?? [];
    const frame = Number.parseInt(wanted.get("move"), 10); // as earlier releases wrote their links
    if (move === undefined) this.show(Number.isNaN(frame) ? (this.starts[0] ?? 0) : frame);
    else {
      const choice = this.choices.all[move - 1];
      const at = Number(move) === 0 ? 0 : (choice?.at ?? this.last);
      this.show(at + Number(after ?? 0), !after && this.choices.visible.includes(choice) ? choice : undefined);
    }
    if (location.hash) history.replaceState(null, "", this.address()); // it may have named a move or seat that is not there
  }

  // `at` has the move's number, and then how many events have followed it.
  address() {
    const after = this.at - (this.choice?.at ?? 0);
    const seat = this.viewer === null ? "" : `&seat=${this.viewer}`;
    return new URL(`#at=${this.choice?.number ?? 0}${after ? `.${after}` : ""}${seat}`, location.href).href;
  }

  // Writes the address at once, or as soon as the browser's limit allows.
  writeAddress() {
    if (this.addressTimer || location.href === this.address()) return;
    history.replaceState(null, "", this.address());
    this.addressTimer = setTimeout(() => {
      this.addressTimer = null;
      this.writeAddress();
    }, ADDRESS_MS);
  }

  async share() {
    this.jump(this.at);
    try {
      await navigator.clipboard.writeText(this.address());
      byId("share").textContent = "Copied";
    } catch {
      prompt("A link to this move:", this.address());
    }
  }

  play() {
    byId("play").textContent = "Pause";
    byId("caption").ariaLive = "off";
    this.show(this.at === this.last ? 0 : this.at + 1);
    this.writeAddress();
    if (this.at === this.last) return this.pause();
    const length = FRAME_LENGTHS[this.seen().event] ?? (calloutOf(this.seen()) ? 2.2 : 1);
    this.timer = setTimeout(() => this.play(), (FRAME_MS * length) / byId("speed").value);
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    byId("play").textContent = "Play";
    byId("caption").ariaLive = "polite";
  }

  jump(at, choice) {
    this.pause();
    this.show(at, choice);
    this.writeAddress();
  }

  jumpToChoice(choice, otherwise = this.last) {
    this.jump(choice?.at ?? otherwise, choice);
  }

  // Where two choices share a frame, `choice` says which of them to show.
  show(wanted, choice) {
    const at = Math.max(0, Math.min(this.last, wanted));
    const [stepped, seen, table] = [at === this.at + 1, this.seen(at), this.tables[at]];
    this.at = at;
    this.choice = choice ?? this.choices.latestAt(at);
    this.choices.show(this.choice, at);
    this.table.draw(stateOf(seen, table, this.viewer));
    if (stepped) this.table.animate(seen, 280 / Math.max(1, byId("speed").value));
    this.chart.show(this.ends.findLastIndex((end) => end <= at) + 1);
    this.luck.show(at);

    byId("caption").replaceChildren(...sentenceOf(seen, this.names, table.forfeited));
    const [move, moves] = [this.choice?.number ?? 0, this.choices.all.length].map((each) => each.toLocaleString("en"));
    byId("position").textContent = `Move ${move} of ${moves}`;
    byId("scrub").value = at;
    byId("round").value = this.roundStart();
    byId("share").textContent = "Copy link";
    this.showLog(LOG_LINES);
  }

  roundStart() {
    return this.starts[this.tables[this.at].round - 1] ?? 0;
  }

  // Lists the latest `most` events of the round, and offers the rest.
  showLog(most) {
    const events = this.at - this.roundStart() + 1;
    const lines = Array.from({ length: Math.min(most, events) }, (_, ago) => {
      const [seen, table] = [this.seen(this.at - ago), this.tables[this.at - ago]];
      const line = element("li", calloutOf(seen)?.notable ? "notable" : "", ...sentenceOf(seen, this.names, table.forfeited));
      const mistake = this.choices.mistakeAt(this.at - ago);
      if (mistake) line.append(element("span", "mistake", mistake.mark));
      return line;
    });
    byId("log").replaceChildren(...lines);
    const earlier = events - lines.length;
    Object.assign(byId("whole-round"), { hidden: !earlier, textContent: `Show ${plural(earlier, "earlier event")}` });
  }
}

addEventListener("DOMContentLoaded", () => new ReplayViewer(JSON.parse(byId("recording").textContent)));
