/* Drives bots/searcher/uno.h for the tests, which load it as a shared library. Reshuffles turn the discards over. */
#include <stdint.h>

static void turn_over(uint8_t *cards, int count, uint64_t *random) {
    (void)random;
    for (int low = 0, high = count - 1; low < high; low++, high--) {
        uint8_t card = cards[low];
        cards[low] = cards[high], cards[high] = card;
    }
}

#define UNO_RESHUFFLE turn_over
#include "policy.h"
#include "weights.h"

static UnoKnowledge knowledge[UNO_MAX_SEATS];

static int write_cards(char *out, const uint8_t *cards, int count) {
    for (int i = 0; i < count; i++) out[i] = (char)cards[i];
    out[count] = (char)255;
    return count + 1;
}

/* The seat, phase, top, colour, direction, penalty, pile size and hand sizes; then the legal moves. */
static int write_question(char *out, const UnoPosition *p) {
    int moves[UNO_MAX_MOVES], count = uno_moves(p, moves), size = 0;
    int fields[] = {p->seat, p->phase, p->top, p->color, p->direction > 0, p->pending, p->pile_size};
    for (int i = 0; i < 7; i++) out[size++] = (char)fields[i];
    for (int seat = 0; seat < p->seats; seat++) out[size++] = (char)p->hands[seat].size;
    for (int i = 0; i < count; i++) out[size++] = (char)moves[i];
    out[size++] = (char)255;
    return size;
}

/* The pile, the discards and each hand, sorted. */
static int write_places(char *out, const UnoPosition *p) {
    int size = write_cards(out, p->pile, p->pile_size);
    size += write_cards(out + size, p->discards, p->discards_size);
    for (int seat = 0; seat < p->seats; seat++) {
        for (int card = 0; card < UNO_CARDS; card++)
            for (int copy = 0; copy < p->hands[seat].copies[card]; copy++) out[size++] = (char)card;
        out[size++] = (char)255;
    }
    return size;
}

/* Play the moves from the deck, and write each question and then the round's end. */
int replay(const char *hello, int seats, int round, const uint8_t *deck, const uint8_t *moves, int count, char *out) {
    UnoPosition p;
    int size = 0;
    uno_see(knowledge, hello);
    uno_open(&p, &knowledge->table.rules, seats, round, deck);
    for (int i = 0; i < count && p.seat != UNO_NOBODY; i++) {
        size += write_question(out + size, &p);
        uno_play(&p, moves[i]);
    }
    size += write_places(out + size, &p);
    return size + sprintf(out + size, "%d %d %d", p.seat, p.winner, p.points);
}

/* Play the moves from the deck, and write a line for each question: its sensible moves, each with its merit. */
int merits(const char *hello, int seats, const uint8_t *deck, const uint8_t *played, int count, char *out) {
    UnoPosition p;
    int moves[UNO_MAX_MOVES], size = 0;
    uno_see(knowledge, hello);
    uno_open(&p, &knowledge->table.rules, seats, 1, deck);
    for (int i = 0; i < count; uno_play(&p, played[i++])) {
        Summary summary = summarize(&p);
        int sensible = sensible_moves(&p, moves);
        for (int j = 0; j < sensible; j++) {
            float value = sensible > 1 ? merit(seats == 2 ? &TWO_SEATS : &MORE_SEATS, &p, &summary, moves[j]) : 0;
            size += sprintf(out + size, "%d:%.2f ", moves[j], value);
        }
        out[size++] = '\n';
    }
    return size;
}

/* Count the quick moves that are not legal, in a round from a fresh deal. */
int illegal_quick_moves(const char *hello, int seats, uint64_t seed) {
    UnoPosition p;
    int moves[UNO_MAX_MOVES], illegal = 0;
    uno_see(knowledge, hello);
    for (uno_deal(&p, &knowledge->table.rules, seats, 1, &seed); p.seat != UNO_NOBODY;) {
        int move = uno_quick_move(&p), count = uno_moves(&p, moves);
        while (count && moves[count - 1] != move) count--;
        illegal += !count;
        uno_play(&p, move);
    }
    return illegal;
}

void see(int seat, const char *message) { uno_see(&knowledge[seat], message); }

/* Write a sample's question and cards, and then its turns left and whether it has a bluff on top. */
int sample(int seat, int hints, uint64_t seed, char *out) {
    UnoPosition world;
    knowledge[seat].no_hints = !hints;
    uno_sample(&knowledge[seat], &world, &seed);
    int size = write_question(out, &world);
    size += write_places(out + size, &world);
    return size + sprintf(out + size, "%d %d", world.turns_left, world.pending && world.bluffed);
}

/* Write the copies that each slot of a holder may be. The pile is the holder after the last seat. */
int slots(int seat, int holder, char *out) {
    const UnoSlots *held = holder < knowledge[seat].table.seats ? &knowledge[seat].hands[holder] : &knowledge[seat].pile;
    memcpy(out, held->may_be, (size_t)held->size * sizeof(UnoCopies));
    return held->size * (int)sizeof(UnoCopies);
}
