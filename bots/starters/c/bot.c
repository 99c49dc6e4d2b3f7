/* A UNO bot. Edit choose(), then try it with `arena check .` */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>

#include "json.h"

static int wild = 10; /* what a wild is worth, where a coloured card is worth 10 */

/* Return one entry of "legal". Returning it unchanged also calls UNO when that is due.
 * This plays the colour that it holds most of. Cards look like "R7", and a wild's entry names a "color". */
static const char *choose(const char *turn) {
    const char *hand = json_get(turn, "hand"), *legal = json_get(turn, "legal");
    const char *best = json_first(legal); /* the first entry is always safe */
    int most = 0;
    for (const char *entry = json_first(legal); entry; entry = json_next(entry)) {
        const char *color = json_get(entry, "color");
        if (!color) color = json_get(entry, "card");
        int held = 0;
        for (const char *card = json_first(hand); card; card = json_next(card))
            held += color && card[1] == color[1]; /* [0] is the opening quote */
        int worth = held * (json_get(entry, "color") ? wild : 10);
        if (worth > most && !json_get(entry, "bluff")) {
            best = entry;
            most = worth;
        }
    }
    return best;
}

int main(int argc, char **argv) {
    /* The `parameters` in bot.yaml arrive as arguments, such as --wild=3. */
    for (int i = 1; i < argc; i++) sscanf(argv[i], "--wild=%d", &wild);
    fprintf(stderr, "started\n"); /* log to stderr: stdout is only for replies */
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        const char *reply = json_first(json_get(line, "legal"));
        if (!reply) continue;
        if (json_is(json_get(line, "type"), "turn")) reply = choose(line);
        printf("%.*s\n", (int)(json_end(reply) - reply), reply);
        fflush(stdout);
    }
    free(line);
    return 0;
}
