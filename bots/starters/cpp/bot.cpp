// A UNO bot. Edit choose(), then try it with `arena check .`
#include <cstdio>
#include <iostream>
#include <string>

#include "json.hpp"

int wild = 10;  // what a wild is worth, where a coloured card is worth 10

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
        int worth = held * (entry["color"] ? wild : 10);
        if (worth > most && !entry["bluff"]) {
            best = entry;
            most = worth;
        }
    }
    return best;
}

int main(int argc, char **argv) {
    // The `parameters` in bot.yaml arrive as arguments, such as --wild=3.
    for (int i = 1; i < argc; i++) std::sscanf(argv[i], "--wild=%d", &wild);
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
