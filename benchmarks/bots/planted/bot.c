/* A bot with six planted parameters. The further they are from their best values, the more often it plays any card.
 * With --careless=CHANCE it does so that often, whatever they are. It needs the C starter's json.h beside it. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>

#include "json.h"

/* Each has the range that bot.yaml gives it. One that is a whole range from its best adds `weight` to the chance. */
static const struct { const char *format; double best, range, weight; } PLANTED[] = {
    {"--a=%lf", 21, 30, 0.2},  {"--b=%lf", 0.25, 1, 0.3}, {"--c=%lf", -40, 200, 0.5},
    {"--d=%lf", 6, 8, 0.15},   {"--e=%lf", 0.02, 0.1, 0.1}, {"--f=%lf", 650, 1000, 0.4},
};

/* Keep the wilds for last, and play the colour that the hand has most of. */
static const char *choose(const char *turn, double careless) {
    const char *hand = json_get(turn, "hand"), *legal = json_get(turn, "legal"), *best = json_first(legal);
    int is_careless = rand() < careless * RAND_MAX, most = 0;
    for (const char *entry = json_first(legal); entry; entry = json_next(entry)) {
        const char *named = json_get(entry, "color"), *color = named ? named : json_get(entry, "card");
        if (!color || json_get(entry, "bluff")) continue;
        int worth = named ? 1 : 200;
        for (const char *card = json_first(hand); card; card = json_next(card)) worth += card[1] == color[1];
        if (is_careless) worth = 1 + rand() % 1000;
        if (worth > most) best = entry, most = worth;
    }
    return best;
}

int main(int argc, char **argv) {
    double careless = 0, value;
    unsigned salt = 0;
    for (int i = 1; i < argc; i++) {
        for (const char *letter = argv[i]; *letter; letter++) salt = 31 * salt + *letter;
        for (int p = 0; p < 6; p++) {
            if (sscanf(argv[i], PLANTED[p].format, &value) != 1) continue;
            double distance = (value - PLANTED[p].best) / PLANTED[p].range;
            careless += PLANTED[p].weight * distance * distance;
        }
    }
    for (int i = 1; i < argc; i++) sscanf(argv[i], "--careless=%lf", &careless);
    srand(salt);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        const char *reply = json_first(json_get(line, "legal"));
        if (!reply) continue;
        if (json_is(json_get(line, "type"), "turn")) reply = choose(line, careless);
        printf("%.*s\n", (int)(json_end(reply) - reply), reply);
        fflush(stdout);
    }
    return 0;
}
