/* A UNO bot that looks ahead. Edit choose(), then try it with `arena check .` The simulator is uno.h. */
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "uno.h"

enum {
    MOST_WORLDS = 200, /* more play better, and take longer */
    HEAD_START = 600,  /* in points, for the quick move, so that a few lucky playouts do not overrule it */
};

static double now_ms(void) { return 1000.0 * (double)clock() / CLOCKS_PER_SEC; }

/* Return the move that gains most points, over many guesses at the unseen cards. */
static int choose(const UnoKnowledge *known, uint64_t *random, double allowed_ms) {
    int moves[UNO_MAX_MOVES], count = uno_moves(&known->table, moves), quick = uno_quick_move(&known->table), best = 0;
    /* A playout never challenges, and a sample cannot tell who bluffs, so neither can judge a penalty or a bluff. */
    if (known->table.phase == UNO_PHASE_PENALTY || known->table.phase == UNO_PHASE_CATCH) return quick;
    if (uno_would_bluff(&known->table, known->seat)) {
        int honest = 0;
        for (int i = 0; i < count; i++)
            if (moves[i] >= UNO_DRAW || uno_card_of(moves[i]) != UNO_WILD_DRAW_FOUR) moves[honest++] = moves[i];
        count = honest;
    }
    double totals[UNO_MAX_MOVES], deadline = now_ms() + allowed_ms;
    for (int i = 0; i < count; i++) totals[i] = moves[i] == quick ? HEAD_START : 0;
    for (int worlds = 0; count > 1 && worlds < MOST_WORLDS && now_ms() < deadline; worlds++) {
        UnoPosition world;
        uno_sample(known, &world, random);
        for (int i = 0; i < count; i++) { /* every move meets the same cards, so that most of the luck cancels */
            UnoPosition trial = world;
            uno_play(&trial, moves[i]);
            uno_playout(&trial);
            totals[i] += trial.winner == known->seat ? trial.points : -trial.points / (trial.seats - 1.0);
        }
    }
    for (int i = 0; i < count; i++)
        if (totals[i] > totals[best]) best = i;
    return moves[best];
}

int main(void) {
    static UnoKnowledge known;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        if (uno_see(&known, line)) {
            uint64_t random = (uint64_t)known.seed << 32 | (uint64_t)(known.table.round << 17 | known.table.turns_left);
            /* Half of the free time, and a small share of what is left in the bank. */
            uno_reply(choose(&known, &random, known.move_ms / 2.0 + (known.time_ms - known.move_ms) / 200.0));
        } else {
            uno_reply_first(line);
        }
    }
    free(line);
    return 0;
}
