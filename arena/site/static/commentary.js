// Putting a recorded event into words.

const DRAW_REASONS = { turn: "", penalty: " as a penalty", challenge: " after the challenge", uno: " for not calling UNO" };
const THIRD_PERSON = { are: "is", have: "has", go: "goes", pass: "passes", catch: "catches" };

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

// An event as a sentence, in text and nodes. `forfeited` has the seats that have forfeited so far. `you` is the seat
// of the person who reads it, if they have one.
function sentenceOf(seen, names, forfeited = [], you = null) {
  const who = (seat, own = "you") => element("bdi", "who", seat === you ? own : names[seat]);
  const verb = (word, seat = seen.seat) => (seat === you ? word : (THIRD_PERSON[word] ?? `${word}s`));
  const does = (word, seat = seen.seat) => [who(seat, "You"), ` ${verb(word, seat)} `];
  const card = (name) => suitChip(name[0], cardName(name));
  const cards = (list) => list.flatMap((name, at) => [at ? " " : "", card(name)]);
  const named = () => suitChip(seen.color, SUITS[seen.color].name);
  switch (seen.event) {
    case "game_start":
      return ["The bots take their seats."];
    case "round_start":
      return [`Round ${seen.round}: `, ...does("deal", seen.dealer), `and ${verb("turn", seen.dealer)} up `, card(seen.top)];
    case "play":
      return [
        ...(seen.bluff ? [...does("bluff"), "with "] : does("play")),
        card(seen.card),
        ...(seen.color ? [` and ${verb("name")} `, named()] : []),
        seen.uno ? ` and ${verb("call")} UNO` : "",
      ];
    case "draw":
      return [...does("draw"), ...(seen.cards ? cards(seen.cards) : [plural(seen.count, "card")]), DRAW_REASONS[seen.reason]];
    case "color":
      return [...does("name"), named()];
    case "challenge":
      return [...does("challenge"), who(seen.against), seen.guilty ? ": it was a bluff" : ": it was honest"];
    case "catch":
      return [...does("catch"), who(seen.against), " without a UNO call"];
    case "reshuffle":
      return [`${plural(seen.count, "discard")} shuffled and put beneath the pile`];
    case "round_end": {
      const how = seen.stalled ? [...does("have", seen.winner), "the lowest hand"] : [...does("go", seen.winner), "out"];
      return [...how, ` and ${verb("score", seen.winner)} ${seen.points}`];
    }
    case "game_end": {
      const winners = [...names.keys()].filter((seat) => seen.ranks[seat] === 1);
      const list = winners.flatMap((seat, at) => (at ? [" and ", who(seat)] : [who(seat, "You")]));
      if (forfeited.length === names.length) return ["Every seat has forfeited, so nobody wins"];
      if (winners.length > 1) return [...list, " tie for first place"];
      const score = seen.scores[winners[0]];
      const byForfeit = forfeited.length === names.length - 1 || forfeited.some((seat) => seen.scores[seat] >= score);
      return [...does("win", winners[0]), byForfeit ? "by forfeit" : `with ${plural(score, "point")}`];
    }
    case "skip":
      return [...does("are"), "skipped"];
    case "forfeit":
      return [who(seen.seat), " forfeits. The referee plays for it"];
  }
  return [who(seen.seat, "You"), ` ${verb("pass")}`];
}
