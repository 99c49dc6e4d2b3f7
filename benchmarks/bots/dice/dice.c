/* Plays a random card, with randomness of its own: two copies are equal, but do not mirror each other. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

int main(void) {
    char *line = NULL;
    size_t size = 0;
    unsigned seed;
    if (getrandom(&seed, sizeof seed, 0) < 0) return 1;
    srandom(seed);
    while (getline(&line, &size, stdin) > 0) {
        char *legal = strstr(line, "\"legal\":[");
        if (!legal) continue;
        char *chosen = strchr(legal, '{');
        int plays = 0;
        for (char *entry = legal; (entry = strstr(entry + 1, "{\"action\":\"play\""));)
            if (random() % ++plays == 0) chosen = entry;
        printf("%.*s}\n", (int)strcspn(chosen, "}"), chosen);
        fflush(stdout);
    }
    return 0;
}
