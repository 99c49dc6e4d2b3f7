// The scores between rounds and at the end of a game, with the cards that were left in each hand.

const whoIs = (view, seat) => element("bdi", "who", view.names[seat]);
const listOf = (view, seats) => seats.flatMap((seat, at) => [at ? (at === seats.length - 1 ? " and " : ", ") : "", whoIs(view, seat)]);

function stageOf({ table }) {
  const { rounds, target } = byId("game").dataset;
  return `Round ${table.round || 1}` + (rounds ? ` of ${rounds}` : ` · first to ${Number(target).toLocaleString("en")}`);
}

// The end of the round, if nothing but the end of the game has followed it.
const lastRoundEnd = ({ events }) => [events.findLast(({ event }) => event !== "game_end")].find((last) => last?.event === "round_end");

function scoresTitle(view, roundEnd, gameEnd) {
  if (!gameEnd) {
    const who = roundEnd.winner === view.seat ? ["You win"] : [whoIs(view, roundEnd.winner), " wins"];
    return [...who, roundEnd.stalled ? " the round with the lowest hand" : " the round"];
  }
  const winsAlone = gameEnd.ranks.every((rank, seat) => (rank === 1) === (seat === view.seat));
  return winsAlone ? ["You win!"] : sentenceOf(gameEnd, view.names, view.table.forfeited, view.seat);
}

function scoreRow(view, seat, roundEnd, goal) {
  const score = view.table.scores[seat];
  const left = element("span", "cards-left", ...(roundEnd?.hands[seat] ?? []).map(drawCard));
  if (seat === roundEnd?.winner) left.append(element("b", "gain", `+${roundEnd.points}`));
  const bar = element("span", "score-bar");
  bar.style.setProperty("--share", Math.min(1, score / goal));
  const name = element("span", "name", whoIs(view, seat), seat === view.seat ? " (you)" : "");
  const row = element("li", `seat${seat}`, name, left, element("b", "total", score), bar);
  if (seat in view.reasons) row.append(element("small", "alarm", `Forfeited. ${view.reasons[seat]}`));
  return row;
}

function showScores(view) {
  byId("scores").hidden = !view.between;
  byId("dock").inert = Boolean(view.between);
  const key = view.between && `${view.game} ${view.shown}`;
  if (!key || key === byId("scores").key) return;
  byId("scores").key = key;

  const gameEnd = view.events.find(({ event }) => event === "game_end");
  const roundEnd = lastRoundEnd(view);
  const { scores } = view.table;
  const { rounds, target } = byId("game").dataset;
  const order = [...scores.keys()].sort((one, other) => (gameEnd ? gameEnd.ranks[one] - gameEnd.ranks[other] : scores[other] - scores[one]));
  const goal = rounds ? Math.max(1, ...scores) : Number(target);
  byId("scores").classList.toggle("won", gameEnd ? gameEnd.ranks[view.seat] === 1 : roundEnd.winner === view.seat);
  byId("scores-stage").textContent = gameEnd ? "Game over" : stageOf(view);
  byId("scores-title").replaceChildren(...scoresTitle(view, roundEnd, gameEnd));
  byId("scores-list").replaceChildren(...order.map((seat) => scoreRow(view, seat, roundEnd, goal)));
  byId("go-on").textContent = gameEnd ? "Rematch" : "Next round";
  for (const node of document.querySelectorAll("[data-afterwards]")) node.hidden = !gameEnd;
}
