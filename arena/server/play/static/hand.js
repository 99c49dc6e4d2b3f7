// The person's own cards, as buttons. Which of them can be played is read from the question, never worked out.

const SLIDE_MS = 320;

// Moves a node into its place from the middle of the rectangle `from`.
function slideFrom(node, from, delay = 0) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const to = node.getBoundingClientRect();
  const [x, y] = [from.left + from.right - to.left - to.right, from.top + from.bottom - to.top - to.bottom];
  if (!x && !y) return;
  const steps = [{ translate: `${x / 2}px ${y / 2}px` }, { translate: "0 0" }];
  node.animate(steps, { duration: SLIDE_MS, delay, easing: "ease-out", fill: "backwards" });
}

class OwnHand {
  constructor(root) {
    this.root = root;
    this.chosen = null; // the button last pressed, which is the one that goes when the hand has two alike
    this.lastPlace = null; // where the card that last left the hand was
    addEventListener("resize", () => this.arrange());
  }

  // Shares the cards evenly between as few rows as leave a finger's width of each in sight.
  arrange() {
    const size = (name) => parseFloat(getComputedStyle(this.root).getPropertyValue(name));
    const room = byId("prompt-line").clientWidth - size("--card");
    const cards = this.root.children.length;
    const rows = Math.ceil(cards / (1 + Math.floor(room / size("--step")))) || 1;
    this.root.style.setProperty("--overlapped", Math.max(1, Math.ceil(cards / rows) - 1));
  }

  get buttons() {
    return [...this.root.children];
  }

  // Keeps the button of each card that stays, so that focus stays too. New cards come from the pile.
  setCards(cards, animated) {
    const before = new Map(this.buttons.map((button) => [button, button.firstChild.getBoundingClientRect()]));
    if (cards.join() === this.cards?.join()) return;
    this.cards = cards;
    const spare = this.buttons.sort((one, other) => (one === this.chosen) - (other === this.chosen));
    const buttons = cards.map((card) => {
      const at = spare.findIndex(({ dataset }) => dataset.card === card);
      return at < 0 ? this.newButton(card) : spare.splice(at, 1)[0];
    });
    this.lastPlace = before.get(spare[0]);
    for (const gone of spare) gone.remove();
    buttons.forEach((button, at) => button === this.root.children[at] || this.root.insertBefore(button, this.root.children[at]));
    this.arrange();
    if (!animated) return;
    let dealt = 0;
    for (const button of buttons) {
      const from = before.get(button);
      slideFrom(button.firstChild, from ?? byId("pile").getBoundingClientRect(), from ? 0 : 45 * dealt++);
    }
  }

  newButton(card) {
    const button = Object.assign(element("button", "own-card", drawCard(card)), { type: "button" });
    button.dataset.card = card;
    return button;
  }

  // Marks the cards that are in `legal`, the one that is `hinted`, and the wild that waits for its colour.
  mark(legal, hinted, picking) {
    this.root.classList.toggle("choosing", legal.some(({ action }) => ["play", "draw", "accept"].includes(action)));
    const hintedButton = this.buttons.find(({ dataset }) => dataset.card === hinted?.card);
    for (const button of this.buttons) {
      const entry = legal.find(({ card }) => card === button.dataset.card);
      button.classList.toggle("playable", Boolean(entry));
      button.classList.toggle("bluff", Boolean(entry?.bluff));
      button.classList.toggle("hinted", button === hintedButton);
      button.classList.toggle("picking", Boolean(picking) && button === this.chosen);
      button.setAttribute("aria-disabled", !entry);
      button.setAttribute("aria-label", cardName(button.dataset.card) + (entry?.bluff ? ", a bluff" : ""));
    }
  }
}
