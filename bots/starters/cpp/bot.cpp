// A UNO bot. Edit choose(), then try it with `arena check .`
#include <iostream>
#include <string>

#include "json.hpp"

// Return one entry of turn["legal"]. Returning it unchanged also calls UNO when that is due.
// This plays the colour that it holds most of. Cards look like "R7", and a wild's entry names a "color".
Json choose(Json turn) {
    std::vector<Json> hand = turn["hand"].items(), legal = turn["legal"].items();
    Json best = legal[0];  // the first entry is always safe
    int most = 0;
    for (Json entry : legal) {
        std::string_view color = (entry["color"] ? entry["color"] : entry["card"]).text().substr(0, 1);
        int held = 0;
        for (Json card : hand) held += card.text().substr(0, 1) == color;
        if (held > most && !entry["bluff"]) {
            best = entry;
            most = held;
        }
    }
    return best;
}

int main() {
    std::ios::sync_with_stdio(false);
    std::cerr << "started\n";  // log to stderr: stdout is only for replies
    for (std::string line; std::getline(std::cin, line);) {
        Json message{line};
        if (Json legal = message["legal"]) {
            Json reply = message["type"].text() == "turn" ? choose(message) : legal.items()[0];
            std::cout << reply.raw << std::endl;  // endl flushes
        }
    }
}
