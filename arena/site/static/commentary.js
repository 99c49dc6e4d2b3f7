// Putting a recorded event into words.

const DRAW_REASONS = { turn: "", penalty: " as a penalty", challenge: " after the challenge", uno: " for not calling UNO" };

// A frame as one seat saw it. A `viewer` of null sees everything.
function seenBy(frame, viewer) {
  return viewer === null || viewer === frame.seat ? { ...frame, ...frame.secret } : frame;
}

// The words to show on the table for an event, if any. The viewer's Next moment goes to those that are `notable`.
function calloutOf(seen) {
  if (seen.bluff) return { words: "Bluff!", notable: true };
  if (seen.uno) return { words: "UNO!" };
  switch (seen.event) {
    case "challenge":
      return { words: seen.guilty ? "Challenge: bluff caught!" : "Challenge: it was honest", notable: true };
    case "catch":
      return { words: "Caught: no UNO call!", notable: true };
    case "forfeit":
      return { words: "Forfeit", notable: true };
    case "round_end":
      return { words: `${seen.stalled ? "Stalled" : "Out"} for ${plural(seen.points, "point")}` };
    case "game_end":
      return { words: "Game over" };
  }
  return null;
}

// An event as a sentence, in text and nodes. `forfeited` has the seats that have forfeited so far.
function sentenceOf(seen, names, forfeited = []) {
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
      const drawn = seen.cards ? cards(seen.cards) : [` ${plural(seen.count, "card")}`];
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
      if (forfeited.length === names.length) return ["Every seat has forfeited, so nobody wins"];
      if (winners.length > 1) return [...list, " tie for first place"];
      const score = seen.scores[winners[0]];
      const byForfeit = forfeited.length === names.length - 1 || forfeited.some((seat) => seen.scores[seat] >= score);
      return [...list, byForfeit ? " wins by forfeit" : ` wins with ${plural(score, "point")}`];
    }
  }
  return [actor, { pass: " passes", skip: " is skipped", forfeit: " forfeits" }[seen.event]];
}
