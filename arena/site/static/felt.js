// The table: seats round the edge, and the piles in the middle.

// For each size of table, how many sit at the bottom, left, top and right.
const WIDE_SIDES = { 2: "1010", 3: "1020", 4: "1111", 5: "1121", 6: "2121", 7: "2131", 8: "3131", 9: "2232", 10: "3232" };
const NARROW = matchMedia("(max-width: 720px)");

const byId = (id) => document.getElementById(id);
const cardsIn = (hand) => (hand ? hand.split(" ") : []);

class Felt {
  constructor(names) {
    this.seats = names.map((name, seat) => {
      const [score, status, hand] = [element("b", "score"), element("small", "state"), element("div", "hand")];
      const plate = element("div", "plate", element("span", "token", seat), element("bdi", "name", name), score);
      const node = element("div", `seat seat${seat}`, plate, hand, status);
      return Object.assign(node, { score, status, hand, title: name });
    });
    byId("pile").append(drawCard(BACK));
  }

  // Seats go clockwise from the viewer's, which is at the bottom.
  arrange(viewer) {
    const size = this.seats.length;
    const flank = Math.floor(size / 2) - 1;
    const sides = NARROW.matches ? [1, flank, 1 + (size % 2), flank] : [...WIDE_SIDES[size]].map(Number);
    const first = (viewer ?? 0) + size - Math.floor((sides[0] - 1) / 2);
    const order = this.seats.map((_, step) => this.seats[(first + step) % size]);
    ["bottom", "left", "top", "right"].forEach((side, at) => {
      byId("felt").querySelector(`.${side}`).replaceChildren(...order.splice(0, sides[at]));
    });
  }

  show(seen, table, viewer) {
    this.seats.forEach((node, seat) => {
      const cards = cardsIn(table.hands[seat]);
      const visible = viewer === null || viewer === seat ? cards : cardsIn(seen.shown?.[seat]);
      const faces = cards.map((_, at) => visible[at] ?? BACK);
      if (node.faces !== faces.join()) node.hand.replaceChildren(...faces.map(drawCard));
      node.faces = faces.join();
      node.hand.style.setProperty("--cards", cards.length);
      node.score.textContent = table.scores[seat];
      const standing = seen.ranks ? `Rank ${seen.ranks[seat]}` : table.round ? plural(cards.length, "card") : "Ready";
      node.status.textContent = standing + (table.forfeited?.includes(seat) ? " · forfeited" : "");
      node.classList.toggle("acting", seat === (seen.seat ?? seen.winner) || seen.ranks?.[seat] === 1);
    });

    byId("felt").classList.toggle("undealt", !table.round);
    byId("discards").replaceChildren(drawCard(table.top ?? BACK));
    byId("pile-count").textContent = `${table.pile} to draw`;
    byId("color").replaceChildren(suitChip(table.color, SUITS[table.color].name));
    byId("direction").classList.toggle("reversed", table.direction < 0);
    byId("direction-name").textContent = table.direction < 0 ? "Anticlockwise" : "Clockwise";
    const callout = calloutOf(seen);
    byId("callout").replaceChildren(callout ? element("strong", callout.moment ? "moment" : "", callout.words) : "");
  }

  // Slide a card that has just been played or drawn from where it was.
  animate(seen, duration) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const slide = (card, origin) => {
      const [from, to] = [origin.getBoundingClientRect(), card.getBoundingClientRect()];
      const x = from.left + from.width / 2 - to.left - to.width / 2;
      const start = { translate: `${x}px ${from.top - to.top}px`, scale: 0.8 };
      card.animate([start, { translate: "0 0", scale: 1 }], { duration, easing: "ease-out" });
    };
    const hand = this.seats[seen.seat]?.hand;
    if (seen.event === "play") slide(byId("discards").firstChild, hand);
    if (seen.event !== "draw") return;
    const held = [...hand.children];
    for (let drawn = 0; drawn < seen.count; drawn++) {
      const at = held.findLastIndex(({ dataset }) => [BACK, seen.cards?.[drawn]].includes(dataset.card));
      slide(held.splice(at, 1)[0].firstChild, byId("pile"));
    }
  }
}
