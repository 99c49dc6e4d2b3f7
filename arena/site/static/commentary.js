// Putting a recorded event into words.

const DRAW_REASONS = { turn: "", penalty: " as a penalty", challenge: " after the challenge", uno: " for not calling UNO" };

const plural = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// A frame as one seat saw it. A `viewer` of null sees everything.
function seenBy(frame, viewer) {
  return viewer === null || viewer === frame.seat ? { ...frame, ...frame.secret } : frame;
}

// What deserves a shout. A `moment` is worth jumping to.
function calloutOf(seen) {
  if (seen.bluff) return { words: "Bluff!", moment: true };
  if (seen.uno) return { words: "UNO!" };
  switch (seen.event) {
    case "challenge":
      return { words: seen.guilty ? "Challenge: bluff caught!" : "Challenge: it was honest", moment: true };
    case "catch":
      return { words: "Caught: no UNO call!", moment: true };
    case "forfeit":
      return { words: "Forfeit", moment: true };
    case "round_end":
      return { words: `${seen.stalled ? "Stalled" : "Out"} for ${plural(seen.points, "point")}` };
    case "game_end":
      return { words: "Game over" };
  }
  return null;
}

// A sentence, as text and nodes.
function sentenceOf(seen, names) {
  const who = (seat) => element("bdi", "who", names[seat]);
  const card = (name) => suitChip(name[0], cardName(name));
  const cards = (list) => list.flatMap((name) => [" ", card(name)]);
  const named = () => suitChip(seen.color, SUITS[seen.color].name);
  const actor = "seat" in seen && who(seen.seat);
  switch (seen.event) {
    case "game_start":
      return ["The bots take their seats."];
    case "round_start":
      return [`Round ${seen.round}: `, who(seen.dealer), " deals and turns up ", card(seen.top)];
    case "play":
      return [
        ...[actor, seen.bluff ? " bluffs with " : " plays ", card(seen.card)],
        ...(seen.color ? [" and names ", named()] : []),
        seen.uno ? " and calls UNO" : "",
      ];
    case "draw": {
      const drawn = seen.cards?.length <= 2 ? cards(seen.cards) : [` ${plural(seen.count, "card")}`];
      return [actor, " draws", ...drawn, DRAW_REASONS[seen.reason]];
    }
    case "color":
      return [actor, " names ", named()];
    case "challenge":
      return [actor, " challenges ", who(seen.against), seen.guilty ? ": it was a bluff" : ": it was honest"];
    case "catch":
      return [actor, " catches ", who(seen.against), " without a UNO call"];
    case "reshuffle":
      return [`${plural(seen.count, "discard")} shuffled and put beneath the pile`];
    case "round_end":
      return [who(seen.winner), seen.stalled ? " has the lowest hand" : " goes out", ` and scores ${seen.points}`];
    case "game_end": {
      const winners = [...names.keys()].filter((seat) => seen.ranks[seat] === 1);
      const list = winners.flatMap((seat, at) => [at ? " and " : "", who(seat)]);
      return [...list, winners.length > 1 ? " finish level" : ` wins with ${plural(seen.scores[winners[0]], "point")}`];
    }
  }
  return [actor, { pass: " passes", skip: " is skipped", forfeit: " forfeits" }[seen.event]];
}
