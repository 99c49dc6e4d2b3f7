// Each seat's luck so far, on the same rounds as the score, and what the luckiest seat's total is made of.

const MARKS = ["A", "B", "C"];

const signed = (points) => `${Math.round(points) < 0 ? "−" : Math.round(points) > 0 ? "+" : ""}${Math.abs(Math.round(points))}`;

class LuckChart {
  // `starts` has the frame that begins each round. `goTo` is called with a frame.
  constructor(recording, starts, goTo) {
    const { frames, names, luck } = recording;
    const bounds = [...starts, frames.length - 1];
    this.roundOf = (at) => starts.findLastIndex((start) => start <= at);
    this.x = (at) => {
      const round = this.roundOf(at);
      return across(round < 0 ? 0 : (round + (at - bounds[round]) / (bounds[round + 1] - bounds[round])) / starts.length);
    };
    let sums = names.map(() => 0);
    const steps = luck.map((step) => ({ ...step, sums: (sums = sums.map((sum, seat) => sum + step.points[seat])) }));
    const reach = 50 * Math.ceil(steps.reduce((most, step) => Math.max(most, ...step.sums.map(Math.abs)), 1) / 50);
    this.y = (sum) => (PLOT.top + PLOT.bottom - ((PLOT.bottom - PLOT.top) * sum) / reach) / 2;
    this.chart = byId("luck-chart");
    this.drawLines(steps, names, reach, starts.length);
    for (const [seat, name] of names.entries()) {
      const key = element("i", `seat${seat}`);
      byId("luck-totals").append(element("li", "", key, element("bdi", "who", name), element("b", "", signed(sums[seat]))));
    }
    this.explain(sums.indexOf(Math.max(...sums)), steps, recording, goTo);
    byId("luck").hidden = !steps.length;
  }

  drawLines(steps, names, reach, rounds) {
    const { chart, y } = this;
    chart.setAttribute("viewBox", `0 0 ${PLOT.width} ${PLOT.height}`);
    for (const sum of [-reach, 0, reach]) {
      chart.append(svgNode("path", { class: sum ? "grid" : "grid goal", d: `M${PLOT.left} ${y(sum)}H${PLOT.right}` }));
      chart.append(svgNode("text", { x: PLOT.left - 6, y: y(sum) + 3, "text-anchor": "end" }, signed(sum)));
    }
    this.now = svgNode("path", { class: "now", d: `M0 ${PLOT.top}V${PLOT.bottom}` });
    // Luck comes during a round, so a round's number stands at its middle.
    chart.append(...roundLabels(rounds, 0.5), this.now);
    for (const seat of names.keys()) {
      const points = [`${PLOT.left},${y(0)}`, ...steps.map((step) => `${this.x(step.at)},${y(step.sums[seat])}`)];
      chart.append(svgNode("polyline", { class: `seat${seat}`, points: points.join(" ") }));
    }
  }

  // Lists the deals and draws that mattered most to one seat, and then all the rest, so that they add up to its total.
  explain(seat, steps, { frames, names }, goTo) {
    byId("luckiest-seat").textContent = names[seat];
    const size = (step) => Math.abs(step.points[seat]);
    const greatest = steps.toSorted((a, b) => size(b) - size(a)).slice(0, MARKS.length);
    let rest = Math.round(steps.at(-1)?.sums[seat] ?? 0);
    for (const [place, step] of greatest.sort((a, b) => a.at - b.at).entries()) {
      const frame = seenBy(frames[step.at], null);
      const spot = { class: "mark", transform: `translate(${this.x(step.at)} ${this.y(step.sums[seat])})` };
      this.chart.append(svgNode("g", spot, svgNode("circle", { r: 6 }), svgNode("text", { y: 3.2 }, MARKS[place])));
      const what = frame.event === "draw" ? sentenceOf(frame, names) : ["the deal"];
      const words = element("span", "", `Round ${this.roundOf(step.at) + 1}: `, ...what);
      const button = element("button", "", element("b", "", MARKS[place]), words, element("b", "", signed(step.points[seat])));
      button.addEventListener("click", () => goTo(step.at));
      byId("luckiest").append(element("li", "", button));
      rest -= Math.round(step.points[seat]);
    }
    byId("luckiest").append(element("li", "rest", element("span", "", "All other cards"), element("b", "", signed(rest))));
  }

  show(at) {
    this.now.setAttribute("transform", `translate(${this.x(at)})`);
  }
}
