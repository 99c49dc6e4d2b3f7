// A UNO bot. Edit choose(), then try it with `arena check .`
import { createInterface } from "readline";

type Entry = { action: string; card?: string; color?: string; bluff?: boolean };
type Turn = { type: string; hand: string[]; legal: Entry[] }; // the protocol lists the other fields

// The `parameters` in bot.yaml arrive as arguments, such as --wild=3.
const parameters = Object.fromEntries(process.argv.slice(2).map((word) => word.slice(2).split("=")));
const WILD = Number(parameters.wild ?? 10); // what a wild is worth, where a coloured card is worth 10

// Return one entry of turn.legal. Returning it unchanged also calls UNO when that is due.
// This plays the colour that it holds most of. Cards look like "R7", and a wild's entry names a color.
function choose(turn: Turn): Entry {
  let best = turn.legal[0]; // the first entry is always safe
  let most = 0;
  for (const entry of turn.legal) {
    const color = entry.color ?? entry.card?.[0];
    const held = turn.hand.filter((card) => card[0] === color).length;
    const worth = held * (entry.color ? WILD : 10);
    if (worth > most && !entry.bluff) {
      best = entry;
      most = worth;
    }
  }
  return best;
}

console.error("started"); // log to stderr: stdout is only for replies
createInterface({ input: process.stdin }).on("line", (line: string) => {
  const message = JSON.parse(line);
  if (message.legal) {
    console.log(JSON.stringify(message.type === "turn" ? choose(message) : message.legal[0]));
  }
});
