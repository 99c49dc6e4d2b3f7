// The page of a table: it draws each view that the server sends. It knows no rules.

const CLOCK_FROM_S = 30; // a longer wait shows no clock, so that nobody feels hurried
const NOTICE_MS = 6000;
const TITLE_OF_TURN = "Your turn · ";

function hintWords(entry, view) {
  const color = entry.color ? [suitChip(entry.color, SUITS[entry.color].name)] : [];
  if (entry.action === "color") return ["name ", ...color];
  if (entry.action !== "play") return [actionLabel(entry.action, view).toLowerCase().replace("!", "")];
  const card = suitChip(entry.card[0], cardName(entry.card));
  return [...(entry.uno ? ["call UNO, "] : []), "play ", card, ...(entry.color ? [" and name ", ...color] : [])];
}

function questionWords(view, { phase, legal, hint }, picking) {
  const actions = new Set(legal.map(({ action }) => action));
  const player = () => whoIs(view, view.events.findLast(({ event }) => event === "play").seat);
  if (hint !== null && (!picking || picking === legal[hint].card)) return ["Hint: ", ...hintWords(legal[hint], view)];
  if (legal.some(({ card, bluff }) => bluff && card === picking)) return ["Choose a colour. This is a bluff, and can be challenged."];
  if (picking || phase === "color") return ["Choose a colour."];
  if (phase === "catch") return [player(), " did not call UNO!"];
  if (phase === "drawn") return ["You can play the card that you drew."];
  if (phase === "play") return [actions.has("play") ? "Your turn." : "Your turn. Nothing fits, so draw."];
  const { pending } = view.table;
  const gift = [player(), ` gives you ${pending} cards.`, actions.has("play") ? " You can stack yours." : ""];
  if (!actions.has("challenge")) return gift;
  const color = suitChip(view.color_before, SUITS[view.color_before].name);
  return [...gift, " Challenge if you think they held ", color, `: right, they draw ${pending}; wrong, you draw ${pending + 2}.`];
}

const ownSentence = (view, event) => sentenceOf(event, view.names, view.table.forfeited, view.seat);

// What the others have done while the scores are shown.
function wordsBetween(view, isAsked) {
  const others = Array.from({ length: view.people }, (_, seat) => seat).filter((seat) => seat !== view.seat);
  const left = others.filter((seat) => view.left.includes(seat));
  const waited = others.filter((seat) => view.waiting_for.includes(seat));
  const ready = others.filter((seat) => !view.away.includes(seat) && !waited.includes(seat));
  const say = (seats, one, many) => (seats.length ? [...listOf(view, seats), ` ${seats.length > 1 ? many : one}. `] : []);
  const news = say(left, "has left", "have left");
  if (!isAsked) return waited.length ? [...news, "Waiting for ", ...listOf(view, waited), ". "] : news;
  const isRematch = view.question.phase === "rematch";
  return [...news, ...(isRematch ? say(ready, "wants a rematch", "want a rematch") : say(ready, "is ready", "are ready"))];
}

function waitingWords(view) {
  if (!view.table.round) return ["Shuffling…"];
  if (view.waiting_for.some((seat) => seat !== view.seat)) return ["Waiting for ", ...listOf(view, view.waiting_for), "…"];
  return ownSentence(view, view.events.at(-1));
}

// The hand that a challenge showed to this person. It stays open until its owner or the challenger plays again.
function revealedBy({ events }) {
  const latest = events.findLast(({ event }) => ["challenge", "play", "round_start"].includes(event));
  return latest?.event === "challenge" && latest.hand ? { [latest.against]: latest.hand } : {};
}

class GamePage {
  constructor() {
    this.title = document.title;
    this.connection = new Connection(
      (view) => this.show(view),
      (state, reason) => this.showConnection(state, reason),
    );
    this.controls = new Controls(
      (command) => this.connection.send(command),
      () => this.showPrompt(),
    );
    byId("start").addEventListener("click", () => this.connection.send({ kind: "start" }));
    byId("copy").addEventListener("click", () => {
      byId("link").select();
      // The newer way to the clipboard is closed to a page without HTTPS, as on a home network.
      if (document.execCommand("copy")) byId("copy").textContent = "Copied";
    });
    byId("local-link").hidden = !/^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(byId("link").value).hostname);
    byId("leave").addEventListener("submit", (event) => {
      if (!this.view?.between && !confirm("Leave this game?")) event.preventDefault();
    });
    setInterval(() => this.showClock(), 250);
    this.connection.watch();
  }

  showConnection(state, reason) {
    this.controls.pause(state !== "connected");
    if (state === "lost") this.showBanner("The connection is lost. Trying again…");
    if (state === "elsewhere") this.showBanner("This table is open in another tab.", "Play here", () => this.connection.watch());
    if (state === "closed") this.showBanner(reason ?? "This table has closed.");
    byId("banner-link").hidden = state !== "closed";
  }

  showBanner(words, label, action) {
    clearTimeout(this.noticeTimer);
    this.noticeTimer = null;
    byId("banner").hidden = !words;
    if (byId("banner-words").textContent !== words) byId("banner-words").textContent = words;
    Object.assign(byId("banner-button"), { hidden: !action, textContent: label ?? "", onclick: action });
  }

  show(view) {
    const before = this.view;
    this.view = view;
    this.deadline = view.seconds_left ? performance.now() + 1000 * view.seconds_left : null;
    if (view.away.includes(view.seat)) {
      this.showBanner("tactician is playing for you.", "Take my seat back", () => this.connection.send({ kind: "return" }));
    } else this.showLeavers(before);
    byId("waiting").hidden = view.started;
    byId("playing").hidden = !view.started;
    if (!view.started) return this.showArrivals();

    const seen = before?.started && before.game === view.game ? before.shown : 0;
    const news = view.events.slice(Math.max(0, view.events.length - (view.shown - seen)));
    this.table ??= new TableView(byId("table"), view.names);
    // Drawing the table again would cut an animation short, so a hint or a change of clock does not.
    const tableOf = ({ game, shown, turn, away, left }) => JSON.stringify([game, shown, turn, away, left]);
    if (tableOf(view) !== tableOf(before ?? {})) this.showTable();
    showScores(view);
    this.controls.show(view, Boolean(before));
    if (news.length || !view.shown) this.showMoves(before ? news : []);
    if (before && news.length) this.animate(news.at(-1));
  }

  // Says for a few seconds that someone has left.
  showLeavers(before) {
    const { left, names } = this.view;
    const leaver = before?.started ? left.find((seat) => !before.left.includes(seat)) : undefined;
    if (leaver === undefined) return this.noticeTimer || this.showBanner("");
    this.showBanner(`${names[leaver]} has left. tactician plays their cards.`);
    this.noticeTimer = setTimeout(() => this.showBanner(""), NOTICE_MS);
  }

  showArrivals() {
    const { names, people, seat } = this.view;
    const rows = Array.from({ length: people }, (_, at) => {
      const name = at < names.length ? [whoIs(this.view, at), at === seat ? " (you)" : ""] : ["An empty seat"];
      return element("li", at < names.length ? `seat${at}` : "empty", ...name);
    });
    byId("arrivals").replaceChildren(...rows);
  }

  showTable() {
    const { view } = this;
    const last = view.events.at(-1) ?? {};
    const open = { ...revealedBy(view), ...lastRoundEnd(view)?.hands, [view.seat]: view.hand };
    const hands = view.table.counts.map((count, seat) => Array.from({ length: count }, (_, at) => open[seat]?.[at] ?? BACK));
    const acting = view.turn === null ? [] : [view.turn];
    // A catch or a challenge is followed at once by its draw, which should not take the words away.
    const cause = ["uno", "challenge"].includes(last.reason) ? view.events.findLast(calloutOf) : last;
    this.table.draw({ ...view.table, hands, viewer: view.seat, acting, ranks: last.ranks, callout: cause && calloutOf(cause) });
    this.table.seats.forEach((node, seat) => {
      node.querySelector(".token").textContent = "";
      node.classList.toggle("yours", seat === view.seat);
      node.classList.toggle("last-card", view.table.counts[seat] === 1);
      if (view.away.includes(seat)) node.status.append(view.left.includes(seat) ? " · has left" : " · away");
    });
    byId("felt").style.setProperty("--in-force", view.table.color === "W" ? "#fff" : SUITS[view.table.color].fill);
  }

  animate(event) {
    const { lastPlace } = this.controls.hand;
    if (event.seat !== this.view.seat) this.table.animate(event, SLIDE_MS);
    else if (event.event === "play" && lastPlace) slideFrom(byId("discards").firstChild, lastPlace);
  }

  showMoves(news) {
    const { view } = this;
    const line = (tag, event) => element(tag, "seat" in event ? `seat${event.seat}` : "", ...ownSentence(view, event));
    const isMove = ({ event }) => event !== "game_start";
    byId("stage").textContent = stageOf(view);
    byId("moves").replaceChildren(...view.events.filter(isMove).reverse().map((event) => line("li", event)));
    if (news.length) byId("spoken").replaceChildren(...news.filter(isMove).map((event) => line("p", event)));
    const forfeits = Object.entries(view.reasons).map(([seat, reason]) => element("p", "", whoIs(view, seat), ` has forfeited. ${reason} The referee plays its cards, and it finishes last.`));
    if (forfeits.length !== byId("forfeits").children.length) byId("forfeits").replaceChildren(...forfeits);
    byId("forfeits").hidden = !forfeits.length;
  }

  showPrompt() {
    const { view, question, picking, hasFailed } = this.controls;
    const isAsked = Boolean(question) && !view.between;
    const failure = isAsked && hasFailed ? "Your move was not sent. Try again. " : "";
    const words = element("span", "", failure, ...(isAsked ? questionWords(view, question, picking) : waitingWords(view)));
    if (words.textContent !== byId("prompt").textContent) byId("prompt").replaceChildren(words);
    byId("prompt").setAttribute("aria-live", isAsked ? "polite" : "off"); // the moves are read out from their own list
    byId("felt").classList.toggle("asked", isAsked);
    document.title = (isAsked ? TITLE_OF_TURN : "") + this.title;
    const wait = view.between ? wordsBetween(view, Boolean(question)) : [];
    byId("scores-wait").replaceChildren(...wait, Object.assign(element("b", ""), { id: "scores-clock", ariaHidden: "true" }));
    this.showClock();
  }

  showClock() {
    const left = this.deadline && Math.max(0, Math.ceil((this.deadline - performance.now()) / 1000));
    const isShown = this.deadline !== null && left <= CLOCK_FROM_S && !this.controls.paused;
    const words = this.view?.is_catching ? `${left} s` : `tactician takes over in ${left} s`;
    Object.assign(byId("clock"), { hidden: !isShown, textContent: words });
    byId("scores-clock")?.replaceChildren(this.deadline ? `Starting in ${left} s.` : "");
  }
}

addEventListener("DOMContentLoaded", () => byId("game") && new GamePage());
