// Drawing cards. Each colour has a shape of its own, so a card can be read without seeing its colour.

const SUITS = {
  R: { name: "red", fill: "#d93a32", ink: "#fff", shape: "M0-10 11 9h-22z" },
  Y: { name: "yellow", fill: "#f7c23c", ink: "#2a2105", shape: "M0-10a10 10 0 1 0 .01 0z" },
  G: { name: "green", fill: "#12804a", ink: "#fff", shape: "M-9-9h18v18h-18z" },
  B: { name: "blue", fill: "#2470d6", ink: "#fff", shape: "M0-11.5 11.5 0 0 11.5-11.5 0z" },
  W: { name: "wild", fill: "#1c1d2b", ink: "#fff" },
};
const SIGNS = {
  S: { name: "Skip", path: "M-9-8-1 0-9 8M-1-8 7 0-1 8M10-8V8" },
  R: { name: "Reverse", path: "M-9-5H9L4-10M9 5H-9l5 5" },
};
const BACK = "back";

const byId = (id) => document.getElementById(id);
const plural = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function cardName(card) {
  const face = card.slice(1);
  if (card[0] === "W") return face ? "Wild Draw Four" : "Wild";
  return `${SUITS[card[0]].name} ${face === "+2" ? "Draw Two" : (SIGNS[face]?.name ?? face)}`;
}

function suitShape(suit, x, y, scale, fill = SUITS[suit].fill) {
  return `<path d="${SUITS[suit].shape}" fill="${fill}" transform="translate(${x} ${y}) scale(${scale})"/>`;
}

function allSuits(x, y, scale) {
  const corner = (far) => (far ? 13 : -13) * scale;
  return [..."RYGB"].map((suit, at) => suitShape(suit, x + corner(at % 2), y + corner(at > 1), scale)).join("");
}

function faceMark(face, x, y, size, ink) {
  if (face in SIGNS) {
    return `<path d="${SIGNS[face].path}" transform="translate(${x} ${y}) scale(${size / 30})" fill="none"
      stroke="${ink}" stroke-width="4" stroke-linecap="round" stroke-linejoin="round"/>`;
  }
  const fitted = face.length > 1 ? size * 0.78 : size;
  return `<text x="${x}" y="${y}" dy=".36em" font-size="${fitted}" fill="${ink}">${face}</text>`;
}

function cardArt(card) {
  const blank = (fill) => `<rect x="1" y="1" width="58" height="86" rx="7" fill="${fill}" stroke="#fffdf7" stroke-width="2"/>`;
  if (card === BACK) {
    const frame = `<rect x="7" y="7" width="46" height="74" rx="3" fill="none" stroke="#7779b8"/>`;
    return blank("#34356b") + frame + allSuits(30, 44, 0.5);
  }
  const [suit, face] = [card[0], card.slice(1)];
  const { fill, ink } = SUITS[suit];
  if (suit === "W") return blank(fill) + faceMark(face || "W", 14, 15, face ? 20 : 16, ink) + allSuits(30, 52, 0.8);
  const corner = faceMark(face, 13, 15, 20, ink) + suitShape(suit, 12, 32, 0.48, ink);
  const [y, size] = suit === "R" ? [67, 19] : [60, 22]; // a triangle has its room lower down
  const centre = suitShape(suit, 30, 60, 2, "#fffdf7") + faceMark(face, 30, y, size, suit === "Y" ? ink : fill);
  return blank(fill) + corner + centre;
}

// The markup comes from the tables above and the engine's names for cards, never from an entrant.
function drawCard(card) {
  const node = element("span", "card");
  node.dataset.card = card;
  const name = card === BACK ? "a hidden card" : cardName(card);
  node.innerHTML = `<svg viewBox="0 0 60 88" role="img" aria-label="${name}">${cardArt(card)}</svg>`;
  return node;
}

// Words in a suit's colour, with its shape beside them.
function suitChip(suit, words) {
  const chip = element("span", "chip");
  const { fill, ink } = SUITS[suit];
  Object.assign(chip.style, { background: fill, color: ink });
  const shape = suit === "W" ? allSuits(0, 0, 0.5) : suitShape(suit, 0, 0, 1, ink);
  chip.innerHTML = `<svg viewBox="-12 -12 24 24" aria-hidden="true">${shape}</svg>`;
  chip.append(words);
  return chip;
}
