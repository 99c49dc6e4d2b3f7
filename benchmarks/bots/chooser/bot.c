/* Plays at random, so that every version is exactly as strong as every other. A version differs only in its dice.

   DICE has a row for each tournament, which it knows by `move_ms`, and a letter for each game of a two-seat match. */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const uint64_t VERSION = 0;
static const char *DICE[] = {""};

static uint64_t state;

static uint64_t roll(void) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state ^ state >> 29) >> 24;
}

static int number_after(const char *line, const char *key) {
    const char *found = strstr(line, key);
    return found ? atoi(found + strlen(key)) : -1;
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    const char *dice = "";
    int deal = 0, rotation = 0;
    while (getline(&line, &size, stdin) > 0) {
        size_t row = number_after(line, "\"move_ms\":") - 100;
        if (row < sizeof DICE / sizeof *DICE) dice = DICE[row];
        if (strstr(line, "\"game_start\"")) {
            if (!deal) rotation = number_after(line, "\"seat\":");
            size_t game = 2 * deal++ + rotation;
            state = (VERSION + (game < strlen(dice) ? dice[game] - 'a' : 0)) * 1000003 + game;
        }
        char *entry = strstr(line, "\"legal\":[");
        if (!entry) continue;
        char *entries[256];
        int count = 0;
        for (entry += strlen("\"legal\":"); *entry != ']' && count < 256; entry = strchr(entry, '}') + 1)
            entries[count++] = entry + 1;
        int plays = 0; /* they come first, and a bot that drew by choice would make games very long */
        while (plays < count && !strncmp(entries[plays], "{\"action\":\"play\"", 16)) plays++;
        roll();
        entry = entries[roll() % (plays ? plays : count)];
        char *end = strchr(entry, '}');
        end[1] = '\n';
        if (write(1, entry, end + 2 - entry) < 0) return 1;
    }
    return 0;
}
