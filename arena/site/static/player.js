// Moving through the recorded frames: the controls, the keys and the link. No rule of the game is known here.

const FRAME_MS = 750;
const LINGER = { pass: 0.45, skip: 0.7, round_start: 2, round_end: 3.5 };
const LOG_LINES = 40;

// Each frame holds only what changed, so the whole table is added up once.
function tablesOf({ frames, names }) {
  let table = { round: 0, pile: 0, color: "W", direction: 1, scores: names.map(() => 0), hands: {} };
  return frames.map((frame) => {
    table = { ...table, ...frame.table, hands: { ...table.hands, ...frame.table?.hands } };
    return table;
  });
}

class Player {
  constructor(recording) {
    const { frames, names, goal } = recording;
    Object.assign(this, { frames, names, tables: tablesOf(recording), at: 0, viewer: null, timer: null });
    this.last = frames.length - 1;
    this.starts = this.where((frame) => frame.event === "round_start");
    this.ends = this.where((frame) => frame.event === "round_end");
    this.felt = new Felt(names);
    const history = [0, ...this.ends].map((at) => this.tables[at].scores);
    this.chart = new ScoreChart(history, goal, (round) => this.jump(this.starts[Math.max(round, 1) - 1] ?? this.last));
    byId("scrub").max = this.last;
    byId("round").append(...this.starts.map((at, index) => new Option(`${index + 1} of ${this.starts.length}`, at)));
    this.listen();
    this.followLink();
  }

  where(test) {
    return [...this.frames.keys()].filter((at) => test(this.frames[at]));
  }

  seen(at = this.at) {
    return seenBy(this.frames[at], this.viewer);
  }

  listen() {
    const next = (stops) => this.jump(stops.find((at) => at > this.at) ?? this.last);
    const buttons = {
      play: () => (this.timer ? this.jump(this.at) : this.play()),
      back: () => this.jump(this.at - 1),
      forward: () => this.jump(this.at + 1),
      earlier: () => this.jump(this.starts.findLast((at) => at < this.at) ?? 0),
      later: () => next(this.starts),
      moment: () => next(this.moments),
      share: () => this.share(),
    };
    for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
    byId("scrub").addEventListener("input", ({ target }) => this.jump(Number(target.value)));
    byId("round").addEventListener("change", ({ target }) => this.jump(Number(target.value)));
    byId("view").addEventListener("change", ({ target }) => {
      this.watchAs(target.value);
      this.show(this.at);
      this.writeLink();
    });
    addEventListener("hashchange", () => this.followLink());
    NARROW.addEventListener("change", () => this.felt.arrange(this.viewer));

    const keys = {
      " ": buttons.play,
      ArrowLeft: buttons.back,
      ArrowRight: buttons.forward,
      PageUp: buttons.earlier,
      PageDown: buttons.later,
      n: buttons.moment,
      N: buttons.moment,
      Home: () => this.jump(0),
      End: () => this.jump(this.last),
    };
    addEventListener("keydown", (event) => {
      const taken = event.target.matches(`select, [tabindex]${event.key === " " ? ", button, summary" : ""}`);
      if (taken || !(event.key in keys) || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      keys[event.key]();
    });
  }

  watchAs(choice) {
    this.viewer = choice === "" ? null : Number(choice);
    byId("view").value = choice;
    this.felt.arrange(this.viewer);
    this.moments = this.where((frame) => calloutOf(seenBy(frame, this.viewer))?.moment);
    const mark = (kind) => (at) => {
      const node = element("i", kind);
      node.style.left = `${(100 * at) / this.last}%`;
      return node;
    };
    byId("marks").replaceChildren(...this.starts.map(mark("round")), ...this.moments.map(mark("moment")));
  }

  followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    if (this.moments && !link.has("move")) return; // a link to a part of the page
    this.watchAs(Object.keys(this.names).includes(link.get("seat")) ? link.get("seat") : "");
    this.pause();
    const move = Number.parseInt(link.get("move"), 10);
    this.show(Number.isNaN(move) ? (this.starts[0] ?? 0) : move);
  }

  link() {
    return new URL(`#move=${this.at}${this.viewer === null ? "" : `&seat=${this.viewer}`}`, location.href).href;
  }

  // Browsers limit how often the address may change, so wait until a run of moves has ended.
  writeLink() {
    clearTimeout(this.linkTimer);
    this.linkTimer = setTimeout(() => history.replaceState(null, "", this.link()), 150);
  }

  async share() {
    this.jump(this.at);
    try {
      await navigator.clipboard.writeText(this.link());
      byId("share").textContent = "Copied";
    } catch {
      prompt("A link to this move:", this.link());
    }
  }

  play() {
    byId("play").textContent = "Pause";
    byId("caption").ariaLive = "off";
    this.show(this.at === this.last ? 0 : this.at + 1);
    if (this.at === this.last) return this.jump(this.at);
    const linger = LINGER[this.seen().event] ?? (calloutOf(this.seen()) ? 2.2 : 1);
    this.timer = setTimeout(() => this.play(), (FRAME_MS * linger) / byId("speed").value);
  }

  pause() {
    clearTimeout(this.timer);
    clearTimeout(this.linkTimer);
    this.timer = null;
    byId("play").textContent = "Play";
    byId("caption").ariaLive = "polite";
  }

  jump(at) {
    this.pause();
    this.show(at);
    this.writeLink();
  }

  show(wanted) {
    const at = Math.max(0, Math.min(this.last, wanted));
    const [stepped, seen, table] = [at === this.at + 1, this.seen(at), this.tables[at]];
    const start = this.starts[table.round - 1] ?? 0;
    this.at = at;
    this.felt.show(seen, table, this.viewer);
    if (stepped) this.felt.animate(seen, 280 / Math.max(1, byId("speed").value));
    this.chart.show(this.ends.findLastIndex((end) => end <= at) + 1);

    byId("caption").replaceChildren(...sentenceOf(seen, this.names));
    byId("position").textContent = `Move ${at.toLocaleString("en")} of ${this.last.toLocaleString("en")}`;
    byId("scrub").value = at;
    byId("round").value = start;
    byId("share").textContent = "Copy link";
    const lines = Array.from({ length: Math.min(LOG_LINES, at - start + 1) }, (_, ago) => {
      const line = this.seen(at - ago);
      return element("li", calloutOf(line)?.moment ? "moment" : "", ...sentenceOf(line, this.names));
    });
    byId("log").replaceChildren(...lines);
  }
}

addEventListener("DOMContentLoaded", () => new Player(JSON.parse(byId("recording").textContent)));
