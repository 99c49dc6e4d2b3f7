// The score after each round, a line for each seat. The rounds still to come are faint.

const PLOT = { width: 300, height: 130, left: 40, right: 278, top: 10, bottom: 108 };

function svgNode(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const across = (share) => PLOT.left + (PLOT.right - PLOT.left) * share;

// `before` is how far before the end of its round a number stands, in rounds.
function roundLabels(rounds, before = 0) {
  const labels = [svgNode("text", { x: 0, y: PLOT.height - 4 }, "Round")];
  for (let round = rounds; round > 0; round -= Math.ceil(rounds / 6)) {
    labels.push(svgNode("text", { x: across((round - before) / rounds), y: PLOT.height - 4, "text-anchor": "middle" }, round));
  }
  return labels;
}

class ScoreChart {
  // `history` holds the scores before the first round and after each one.
  constructor(history, goal, goToRound) {
    const rounds = Math.max(history.length - 1, 1);
    const highest = Math.max(goal ?? 1, ...history.at(-1));
    this.history = history;
    this.x = (round) => across(round / rounds);
    this.y = (score) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * score) / highest;
    this.past = svgNode("g", {});

    const chart = byId("chart");
    chart.setAttribute("viewBox", `0 0 ${PLOT.width} ${PLOT.height}`);
    for (const score of new Set([0, Math.round((goal ?? highest) / 2), goal ?? highest])) {
      const y = this.y(score);
      chart.append(svgNode("path", { class: score === goal ? "grid goal" : "grid", d: `M${PLOT.left} ${y}H${PLOT.right}` }));
      chart.append(svgNode("text", { x: PLOT.left - 9, y: y + 3, "text-anchor": "end" }, score));
    }
    chart.append(...roundLabels(rounds));
    chart.append(svgNode("g", { class: "future" }, ...this.lines(history)), this.past);
    chart.addEventListener("click", ({ offsetX }) => {
      const x = (offsetX * PLOT.width) / chart.clientWidth;
      goToRound(Math.ceil(((x - PLOT.left) / (PLOT.right - PLOT.left)) * rounds));
    });
  }

  lines(history) {
    return history[0].map((_, seat) => {
      const points = history.map((scores, round) => `${this.x(round)},${this.y(scores[seat])}`).join(" ");
      return svgNode("polyline", { class: `seat${seat}`, points });
    });
  }

  show(finished) {
    if (finished === this.finished) return;
    this.finished = finished;
    const placed = [];
    const tokens = this.history[finished].map((score, seat) => {
      // A token moves towards the middle until it covers no other.
      const spot = { x: this.x(finished), y: this.y(score) };
      while (placed.some(({ x, y }) => Math.hypot(x - spot.x, y - spot.y) < 12)) spot.x += finished * 2 < this.history.length ? 2 : -2;
      placed.push(spot);
      const place = { class: `token seat${seat}`, transform: `translate(${spot.x} ${spot.y})` };
      return svgNode("g", place, svgNode("circle", { r: 6.5 }), svgNode("text", { y: 3.3 }, seat));
    });
    this.past.replaceChildren(...this.lines(this.history.slice(0, finished + 1)), ...tokens);
  }
}
