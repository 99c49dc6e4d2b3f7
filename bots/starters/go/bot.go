// A UNO bot. Edit choose(), then try it with `arena check .`
package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"
	"strings"
)

// The `parameters` in bot.yaml arrive as arguments, such as --wild=3.
var wild = flag.Int("wild", 10, "what a wild is worth, where a coloured card is worth 10")

// Entry is one thing that the bot may do.
type Entry struct {
	Action string `json:"action"`
	Card   string `json:"card,omitempty"`
	Color  string `json:"color,omitempty"`
	Uno    bool   `json:"uno,omitempty"`
	Bluff  bool   `json:"bluff,omitempty"`
}

// Turn holds the fields that choose reads. Add others, such as Top or Counts, as you need them.
type Turn struct {
	Hand  []string
	Legal []Entry
}

// choose returns one entry of turn.Legal. Returning it unchanged also calls UNO when that is due.
// This plays the colour that it holds most of. Cards look like "R7", and a wild's entry names a Color.
func choose(turn Turn) Entry {
	best, most := turn.Legal[0], 0 // the first entry is always safe
	for _, entry := range turn.Legal {
		held := 0
		for _, card := range turn.Hand {
			if strings.HasPrefix(entry.Color+entry.Card, card[:1]) {
				held++
			}
		}
		worth := held * 10
		if entry.Color != "" {
			worth = held * *wild
		}
		if worth > most && !entry.Bluff {
			best, most = entry, worth
		}
	}
	return best
}

func main() {
	flag.Parse()
	log.Println("started") // log writes to stderr: stdout is only for replies
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var line json.RawMessage
		if input.Decode(&line) != nil {
			return
		}
		var turn Turn
		json.Unmarshal(line, &turn) // in an unknown message, a field of another type is skipped
		if len(turn.Legal) > 0 {
			output.Encode(choose(turn))
		}
	}
}
