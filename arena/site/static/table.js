// Drawing the table: seats round the edge, and the piles in the middle. It needs only cards.js and table.css.

// For each number of seats, how many sit at the bottom, left, top and right of a wide screen.
const WIDE_SIDES = {
  2: [1, 0, 1, 0],
  3: [1, 0, 2, 0],
  4: [1, 1, 1, 1],
  5: [1, 1, 2, 1],
  6: [2, 1, 2, 1],
  7: [2, 1, 3, 1],
  8: [3, 1, 3, 1],
  9: [2, 2, 3, 2],
  10: [3, 2, 3, 2],
};
const NARROW_SCREEN = matchMedia("(max-width: 720px), (max-height: 479px)");
const MANY_SEATS = 6;
const TABLE_MARKUP = `
  <div class="side top"></div><div class="side left"></div>
  <div class="middle">
    <div class="piles">
      <figure><div id="pile"></div><figcaption id="pile-count"></figcaption></figure>
      <figure><div id="discards"></div><figcaption id="color"></figcaption><b id="pending" hidden></b></figure>
      <figure>
        <div><svg id="direction" viewBox="0 0 24 24" aria-hidden="true"><path d="M19.5 12a7.5 7.5 0 1 1-2.6-5.7M18 2v5h-5"/></svg></div>
        <figcaption id="direction-name"></figcaption>
      </figure>
    </div>
    <p id="callout"></p>
  </div>
  <div class="side right"></div><div class="side bottom"></div>`;

class TableView {
  // Fills the empty element `root`. `names` go by seat, and `fullNames` are shown on pointing at a seat.
  constructor(root, names, fullNames = names) {
    this.root = root;
    root.classList.add("table");
    root.classList.toggle("many-seats", names.length >= MANY_SEATS);
    root.dataset.seats = names.length;
    root.innerHTML = TABLE_MARKUP;
    this.seats = names.map((name, seat) => {
      const [score, status, hand] = [element("b", "score"), element("small", "state"), element("div", "hand")];
      const heading = element("div", "seat-heading", element("span", "token", seat), element("bdi", "name", name), score);
      const node = element("div", `seat seat${seat}`, heading, hand, status);
      return Object.assign(node, { score, status, hand, title: fullNames[seat] });
    });
    byId("pile").append(drawCard(BACK));
    this.arrange(null);
    NARROW_SCREEN.addEventListener("change", () => this.arrange(this.viewer));
  }

  // Seats go clockwise from the viewer's, which is at the bottom.
  arrange(viewer) {
    this.viewer = viewer;
    const size = this.seats.length;
    const flank = Math.floor(size / 2) - 1;
    const sides = NARROW_SCREEN.matches ? [1, flank, 1 + (size % 2), flank] : WIDE_SIDES[size];
    const first = (viewer ?? 0) + size - Math.floor((sides[0] - 1) / 2);
    const order = this.seats.map((_, step) => this.seats[(first + step) % size]);
    ["bottom", "left", "top", "right"].forEach((side, at) => {
      this.root.querySelector(`.${side}`).replaceChildren(...order.splice(0, sides[at]));
    });
  }

  // Draws a state, which is a plain object:
  //   hands      for each seat, a list of cards such as "R7", with BACK for each one that is hidden
  //   scores     for each seat
  //   round      0 before the first deal
  //   top, color, direction, pile, pending    as in the protocol; `color` is "W" until one is named
  //   viewer     the seat at the bottom, or null
  //   acting     the seats to highlight
  //   forfeited  the seats that have forfeited
  //   ranks      for each seat, once the game is over
  //   callout    { words, notable } to show under the piles
  draw({ hands, scores, round, top, color, direction, pile, pending = 0, viewer = null, acting = [], forfeited = [], ranks, callout }) {
    if (viewer !== this.viewer) this.arrange(viewer);
    this.seats.forEach((node, seat) => {
      const cards = hands[seat];
      if (node.drawn !== cards.join()) node.hand.replaceChildren(...cards.map(drawCard));
      node.drawn = cards.join();
      node.hand.style.setProperty("--cards", cards.length);
      node.score.textContent = scores[seat];
      const standing = ranks ? `Rank ${ranks[seat]}` : round ? plural(cards.length, "card") : "Ready";
      node.status.textContent = standing + (forfeited.includes(seat) ? " · forfeited" : "");
      node.classList.toggle("forfeited", forfeited.includes(seat));
      node.classList.toggle("acting", acting.includes(seat));
    });

    this.root.classList.toggle("undealt", !round);
    byId("discards").replaceChildren(drawCard(top || BACK));
    byId("pile-count").textContent = `${pile} in the pile`;
    byId("color").replaceChildren(suitChip(color, SUITS[color].name));
    Object.assign(byId("pending"), { hidden: !pending, textContent: `Draw ${pending}` });
    byId("direction").classList.toggle("reversed", direction < 0);
    byId("direction-name").textContent = direction < 0 ? "Anticlockwise" : "Clockwise";
    byId("callout").replaceChildren(callout ? element("strong", callout.notable ? "notable" : "", callout.words) : "");
  }

  // Slides the cards of a `play` or `draw` event from where they were. Call it after `draw`.
  animate(event, duration) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const slide = (card, origin) => {
      const [from, to] = [origin.getBoundingClientRect(), card.getBoundingClientRect()];
      const x = from.left + from.width / 2 - to.left - to.width / 2;
      const start = { translate: `${x}px ${from.top - to.top}px`, scale: 0.8 };
      card.animate([start, { translate: "0 0", scale: 1 }], { duration, easing: "ease-out" });
    };
    const hand = this.seats[event.seat]?.hand;
    if (event.event === "play") slide(byId("discards").firstChild, hand);
    if (event.event !== "draw") return;
    const held = [...hand.children];
    for (let drawn = 0; drawn < event.count; drawn++) {
      const at = held.findLastIndex(({ dataset }) => [BACK, event.cards?.[drawn]].includes(dataset.card));
      slide(held.splice(at, 1)[0].firstChild, byId("pile"));
    }
  }
}
