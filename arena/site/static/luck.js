// Each seat's luck so far, on the same rounds as the score, and the deals and draws that mattered most.

const MARKS = ["A", "B", "C"];

const signedPercent = (value) => `${value < 0 ? "−" : value > 0 ? "+" : ""}${Math.abs(value).toFixed(0)}%`;

class LuckChart {
  // `starts` has the frame that begins each round. `goTo` is called with a frame.
  constructor({ frames, names, luck }, starts, goTo) {
    const bounds = [...starts, frames.length - 1];
    const roundOf = (at) => starts.findLastIndex((start) => start <= at);
    this.x = (at) => {
      const round = roundOf(at);
      return across(round < 0 ? 0 : (round + (at - bounds[round]) / (bounds[round + 1] - bounds[round])) / starts.length);
    };
    let sums = names.map(() => 0);
    const steps = luck.map((step) => ({ ...step, sums: (sums = sums.map((sum, seat) => sum + step.wins[seat])) }));
    const reach = 10 * Math.ceil(steps.reduce((most, step) => Math.max(most, ...step.sums.map(Math.abs)), 1) / 10);
    const y = (sum) => (PLOT.top + PLOT.bottom - ((PLOT.bottom - PLOT.top) * sum) / reach) / 2;

    const chart = byId("luck-chart");
    chart.setAttribute("viewBox", `0 0 ${PLOT.width} ${PLOT.height}`);
    for (const sum of [-reach, 0, reach]) {
      chart.append(svgNode("path", { class: sum ? "grid" : "grid goal", d: `M${PLOT.left} ${y(sum)}H${PLOT.right}` }));
      chart.append(svgNode("text", { x: PLOT.left - 6, y: y(sum) + 3, "text-anchor": "end" }, signedPercent(sum)));
    }
    this.now = svgNode("path", { class: "now", d: `M0 ${PLOT.top}V${PLOT.bottom}` });
    chart.append(...roundLabels(starts.length), this.now);
    for (const seat of names.keys()) {
      const points = [`${PLOT.left},${y(0)}`, ...steps.map((step) => `${this.x(step.at)},${y(step.sums[seat])}`)];
      chart.append(svgNode("polyline", { class: `seat${seat}`, points: points.join(" ") }));
    }

    // A draw is told by what it did for the seat that drew, and a deal by the seat that it favoured most.
    const seatOf = ({ at, wins }) => frames[at].seat ?? wins.indexOf(Math.max(...wins));
    const size = (step) => Math.abs(step.wins[seatOf(step)]);
    const greatest = steps.toSorted((a, b) => size(b) - size(a)).slice(0, MARKS.length);
    for (const [place, step] of greatest.sort((a, b) => a.at - b.at).entries()) {
      const [seat, frame] = [seatOf(step), seenBy(frames[step.at], null)];
      const spot = { class: "mark", transform: `translate(${this.x(step.at)} ${y(step.sums[seat])})` };
      chart.append(svgNode("g", spot, svgNode("circle", { r: 6 }), svgNode("text", { y: 3.2 }, MARKS[place])));
      const what = frame.event === "draw" ? sentenceOf(frame, names) : ["the deal favours ", element("bdi", "who", names[seat])];
      const words = element("span", "", `Round ${roundOf(step.at) + 1}: `, ...what);
      const button = element("button", "", element("b", "", MARKS[place]), words, element("b", "", signedPercent(step.wins[seat])));
      button.addEventListener("click", () => goTo(step.at));
      byId("luckiest").append(element("li", "", button));
    }
    byId("luck").hidden = !steps.length;
  }

  show(at) {
    this.now.setAttribute("transform", `translate(${this.x(at)})`);
  }
}
