/* The searcher: a Monte Carlo search over sampled worlds.
 *
 * The policy (policy.h) shortlists a few moves. The search deals the unseen cards in many ways that agree with what it
 * has seen (uno.h), tries each move in each of those worlds, and lets the policy finish the round for every seat. It
 * plays the move that left it the best chance of winning the game, and keeps the policy's choice when that is unclear. */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <time.h>

#include "policy.h"
#include "weights.h"

enum {
    SHORTLIST = 4,            /* the most moves that are searched */
    WORLDS_A_BATCH = 16,      /* between looks at the clock and at the results */
    STEPS_FOR_EACH_MS = 3000, /* simulated moves for each millisecond allowed; a fraction of what a core can do */
    MOST_MS = 100,            /* more thought than this gains little */
    MOVES_A_GAME = 1000,      /* the bank is shared among this many */
};
static const double WIDEST_GAP = 7.0;   /* a move whose merit is this far below the best is not searched */
static const double MERIT_WEIGHT = 3.0; /* a point of merit counts as much as this many typical differences of result */
static const double CLEAR_LEAD = 2.5;   /* in standard errors: a move this far behind is dropped */

typedef struct {
    int move;
    double merit;   /* the policy's opinion */
    double total;   /* of its results, over all the worlds so far */
    double support; /* the two together */
} Candidate;

static UnoKnowledge known;
static uint64_t random_state;

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* The time that this reply may use: the free time and a share of the bank. */
static double allowance_ms(void) {
    return fmin(MOST_MS, fmin(known.time_ms, known.move_ms + (double)known.bank_ms / MOVES_A_GAME));
}

/* A rough chance of winning the game once this round is scored. A lead counts for more as the end comes nearer. */
static double winning_chance(const UnoPosition *ended) {
    int scores[UNO_MAX_SEATS], highest = 0;
    for (int seat = 0; seat < ended->seats; seat++) {
        scores[seat] = known.scores[seat] + (seat == ended->winner ? ended->points : 0);
        if (scores[seat] > highest) highest = scores[seat];
    }
    double round_points = 60.0 * (ended->seats - 1);
    double rounds_left = ended->rules.rounds ? ended->rules.rounds - ended->round
                                             : 2 * (ended->rules.target - highest) / round_points;
    if (rounds_left <= 0) return scores[known.seat] == highest;
    double spread = 0.7 * round_points * sqrt(rounds_left + 1), odds = 0;
    for (int seat = 0; seat < ended->seats; seat++) odds += exp((scores[seat] - scores[known.seat]) / spread);
    return 1 / odds;
}

/* Sample a world. One in which the W+4 on top is a bluff is kept only as often as its player seems willing to bluff. */
static void sample_world(UnoPosition *world) {
    int player = known.table.player, guilty = known.guilty[player], innocent = known.innocent[player];
    uint32_t willing_percent = (uint32_t)(100 * (guilty + 0.5) / (guilty + 2 * innocent + 1));
    for (int tries = 0; tries < 20; tries++) {
        uno_sample(&known, world, &random_state);
        if (!world->pending || !world->bluffed || uno_random(&random_state, 100) < willing_percent) return;
    }
}

/* Make the move in a copy of the world, and finish the round. Adds the moves that this took to `steps`. */
static double try_move(const Weights *weights, UnoPosition world, int move, long *steps) {
    for (uno_play(&world, move), ++*steps; world.seat != UNO_NOBODY; ++*steps) {
        move = policy_move(weights, &world);
        bool trusting = world.seat != known.seat && !known.challenged[world.seat] && known.accepted[world.seat] >= 2;
        uno_play(&world, move == UNO_CHALLENGE && trusting ? UNO_ACCEPT : move);
    }
    return winning_chance(&world);
}

static int by_support(const void *a, const void *b) {
    const Candidate *first = a, *second = b;
    if (first->support == second->support) return first->move - second->move;
    return first->support < second->support ? 1 : -1;
}

/* List the moves that the policy likes best, best first. Returns how many. */
static int shortlist(const Weights *weights, Candidate candidates[UNO_MAX_MOVES]) {
    int moves[UNO_MAX_MOVES], count = sensible_moves(&known.table, moves);
    Summary summary = summarize(&known.table);
    for (int i = 0; i < count; i++) {
        double opinion = count > 1 ? merit(weights, &known.table, &summary, moves[i]) : 0;
        candidates[i] = (Candidate){moves[i], opinion, 0, opinion};
    }
    qsort(candidates, (size_t)count, sizeof *candidates, by_support);
    count = at_most(SHORTLIST, count);
    while (candidates[count - 1].merit < candidates[0].merit - WIDEST_GAP) count--;
    return count;
}

static int choose(void) {
    const Weights *weights = known.table.seats == 2 ? &TWO_SEATS : &MORE_SEATS;
    Candidate candidates[UNO_MAX_MOVES];
    int count = shortlist(weights, candidates), worlds = 0, differences = 0;

    /* Counting steps makes a game repeatable. The clock only matters on a machine that is too slow for them. */
    double allowed = allowance_ms(), deadline = now_ms() + allowed / 2, squares = 0;
    long steps = 0, most_steps = (long)(allowed * STEPS_FOR_EACH_MS);
    while (count > 1 && steps < most_steps && now_ms() < deadline) {
        for (int batch = 0; batch < WORLDS_A_BATCH && steps < most_steps; batch++, worlds++) {
            UnoPosition world;
            sample_world(&world);
            double first = 0; /* every move meets the same cards, so that most of the luck cancels */
            for (int i = 0; i < count; i++) {
                double result = try_move(weights, world, candidates[i].move, &steps);
                candidates[i].total += result;
                if (i == 0) first = result;
                else squares += (result - first) * (result - first), differences++;
            }
        }
        double typical_difference = sqrt(squares / differences) + 1e-9;
        for (int i = 0; i < count; i++)
            candidates[i].support = candidates[i].total / typical_difference + MERIT_WEIGHT * candidates[i].merit;
        qsort(candidates, (size_t)count, sizeof *candidates, by_support);
        while (candidates[count - 1].support < candidates[0].support - CLEAR_LEAD * sqrt(worlds + 100)) count--;
    }
    return candidates[0].move;
}

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        if (uno_see(&known, line)) {
            random_state = (uint64_t)known.seed << 32 | (uint64_t)(known.table.round << 17 | known.table.turns_left);
            uno_reply(choose());
        } else {
            uno_reply_first(line);
        }
    }
    free(line);
    return 0;
}
