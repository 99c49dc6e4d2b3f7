/* Learn the weights of the searcher's policy by self-play, and print them as weights.h. From the repository's root:
 *
 *   cc -O2 -o /tmp/tune benchmarks/tune_searcher.c -lm && /tmp/tune 4000 > bots/searcher/weights.h
 *
 * The argument is the number of steps. The method is REINFORCE with Adam: every seat picks moves by a softmax of their
 * merits, and each weight moves towards the choices of the seats that gained points. */
#include <math.h>

#include "../bots/searcher/policy.h"

enum { SIZE = sizeof(Weights) / sizeof(float), ROUNDS_A_STEP = 1000, MOST_TERMS = 1 << 16 };

typedef struct {
    int seat, weight;
    float slope; /* of the log chance of the move that was picked */
} Term;

static Term terms[MOST_TERMS];
static int terms_size;
static uint64_t random_state = 1;

static int explore(const Weights *weights, const UnoPosition *p) {
    int moves[UNO_MAX_MOVES], count = sensible_moves(p, moves), pick = 0;
    if (count == 1) return moves[0];
    Summary summary = summarize(p);
    const float *found[UNO_MAX_MOVES][TABLES];
    float odds[UNO_MAX_MOVES], total = 0;
    for (int i = 0; i < count; i++) {
        look_up(weights, p, &summary, moves[i], found[i]);
        float sum = 0;
        for (int table = 0; table < TABLES; table++) sum += *found[i][table];
        total += odds[i] = expf(sum);
    }
    float left = total * (float)uno_random(&random_state, 1 << 24) / (1 << 24);
    while (pick < count - 1 && (left -= odds[pick]) > 0) pick++;
    for (int i = 0; i < count; i++) {
        float slope = (i == pick) - odds[i] / total;
        for (int table = 0; table < TABLES && fabsf(slope) > 0.002f && terms_size < MOST_TERMS; table++)
            terms[terms_size++] = (Term){p->seat, (int)(found[i][table] - (const float *)weights), slope};
    }
    return moves[pick];
}

/* Play one round, and add its part of the gradient. One round in eight has stacking, so that those moves are learnt. */
static void add_round(const Weights *weights, int seats, int round, float gradient[SIZE]) {
    UnoRules rules = UNO_CLASSIC;
    rules.max_turns = 300, rules.stacking = rules.stacking_draw_four = round % 8 == 0;
    UnoPosition p;
    uno_deal(&p, &rules, seats, round, &random_state);
    for (terms_size = 0; p.seat != UNO_NOBODY;) uno_play(&p, explore(weights, &p));
    float gain = (float)p.points / (float)(seats - 1);
    for (const Term *term = terms; term < terms + terms_size; term++)
        gradient[term->weight] += term->slope * (term->seat == p.winner ? gain : -gain / (float)(seats - 1));
}

static void learn(Weights *weights, int fewest_seats, int most_seats, int steps) {
    float *each = (float *)weights, mean[SIZE] = {0}, square[SIZE] = {0};
    for (int kind = DRAW; kind <= PASS; kind++) /* or the first rounds would never end */
        for (int i = 0; i < 12; i++) weights->behind[kind][i / 3][i % 3] = -2;
    for (int step = 1; step <= steps; step++) {
        float gradient[SIZE] = {0}, rate = 0.03f * (1.02f - (float)step / (float)steps);
        for (int round = 1; round <= ROUNDS_A_STEP; round++)
            add_round(weights, fewest_seats + round % (most_seats - fewest_seats + 1), round, gradient);
        for (int i = 0; i < SIZE; i++) {
            mean[i] += (gradient[i] - mean[i]) * 0.1f;
            square[i] += (gradient[i] * gradient[i] - square[i]) * fmaxf(0.01f, 1.0f / (float)step);
            each[i] += rate * (mean[i] / (sqrtf(square[i]) + 20) - 0.002f * each[i]);
        }
    }
}

static void print(const char *name, const Weights *weights) {
    printf("\nstatic const Weights %s = {", name);
    for (int i = 0; i < SIZE; i++) printf("%s%.2f,", i % 18 ? "" : "\n    ", ((const float *)weights)[i]);
    puts("\n};");
}

int main(int count, char **arguments) {
    static Weights two_seats, more_seats;
    int steps = count > 1 ? atoi(arguments[1]) : 4000;
    learn(&two_seats, 2, 2, steps);
    learn(&more_seats, 3, 5, steps / 2);
    puts("/* The tables of policy.h, one after another. Written by benchmarks/tune_searcher.c. */");
    puts("#pragma GCC diagnostic ignored \"-Wmissing-braces\"");
    print("TWO_SEATS", &two_seats);
    print("MORE_SEATS", &more_seats);
    return 0;
}
