/* The policy: a quick opinion of a move, from the mover's own hand and what everyone can see.
 *
 * A move's merit is the sum of one weight from each table. The weights were learnt by self-play. */
#include "uno.h"

/* The kinds of move. Catching is always right, and naming the opening colour counts as playing a wild. */
enum { NUMBER, SKIP, REVERSE, DRAW_TWO, WILD, DRAW_FOUR, BLUFF, DRAW, PASS, ACCEPT, CHALLENGE, KINDS };

/* Counts are of the hand after the move, and each stops at its table's last place. An `attack` is a Skip, Reverse, Draw
 * Two or W+4, which at two seats keep the turn. Any other card is `plain`. A `follower` has the colour put in force. */
typedef struct {
    float race[KINDS][6][5];      /* plain cards; the next seat's cards - 1 */
    float followers[KINDS][4][3]; /* plain followers; attack followers */
    float stuck[KINDS][5][3];     /* the rival's cards that may have the colour; its cards - 1 */
    float wilds[KINDS][3][3][3];  /* Ws; W+4s; plain cards */
    float attacks[KINDS][4][4];   /* attacks; plain cards */
    float colors[KINDS][5][3];    /* colours held; cards - 1 */
    float behind[KINDS][4][3];    /* the previous seat's cards - 1; the next seat's cards - 1 */
    float ending[2][4][3][2][3];  /* whether it is an attack; plain cards; plain followers; attack followers; attacks */
    float number[11][3][2];       /* the number played, or 10; the next seat's cards - 1; whether its symbol is still held */
} Weights;

enum { TABLES = 9 };

static inline int at_most(int most, int count) { return count < most ? count : most; }

static inline int kind_of(const UnoPosition *p, int move) {
    if (move >= UNO_NAME_COLOR) return WILD;
    if (move >= UNO_DRAW) return DRAW + move - UNO_DRAW;
    int symbol = uno_symbol(uno_card_of(move));
    if (symbol == UNO_WILD_DRAW_FOUR) return uno_would_bluff(p, p->seat) ? BLUFF : DRAW_FOUR;
    if (symbol == UNO_REVERSE && p->seats == 2) return SKIP;
    return symbol == UNO_WILD ? WILD : symbol < UNO_SKIP ? NUMBER : SKIP + symbol - UNO_SKIP;
}

/* What all the moves of one position have in common. */
typedef struct {
    const UnoHand *hand, *next, *previous;
    int attacks[4], all_attacks, colors;
} Summary;

static inline Summary summarize(const UnoPosition *p) {
    const UnoHand *hand = &p->hands[p->seat];
    Summary s = {hand, &p->hands[uno_after(p, p->seat)], &p->hands[uno_neighbor(p, p->seat, -p->direction)], {0}, 0, 0};
    s.all_attacks = hand->copies[UNO_WILD_DRAW_FOUR];
    for (int color = 0; color < 4; color++) {
        const uint8_t *copies = hand->copies + 13 * color;
        s.all_attacks += s.attacks[color] = copies[UNO_SKIP] + copies[UNO_REVERSE] + copies[UNO_DRAW_TWO];
        s.colors += hand->of_color[color] > 0;
    }
    return s;
}

/* Point to the move's weight in each table. */
static inline __attribute__((always_inline)) void look_up(const Weights *w, const UnoPosition *p, const Summary *s,
                                                          int move, const float *found[TABLES]) {
    const UnoHand *hand = s->hand;
    bool play = move < UNO_DRAW;
    int kind = kind_of(p, move), card = play ? uno_card_of(move) : UNO_CARDS;
    int color = play ? uno_color_of(move) : move >= UNO_NAME_COLOR ? move - UNO_NAME_COLOR : p->color;
    bool colored = card < UNO_WILD, attack = play && kind != NUMBER && kind != WILD;
    int size = hand->size - play, attacks = s->all_attacks - attack, plain = size - attacks;
    int attack_followers = s->attacks[color] - (colored && attack);
    int plain_followers = hand->of_color[color] - colored - attack_followers;
    int wilds = hand->copies[UNO_WILD] - (card == UNO_WILD);
    int draw_fours = hand->copies[UNO_WILD_DRAW_FOUR] - (card == UNO_WILD_DRAW_FOUR);
    int next = s->next->size - 1;
    bool symbol_held = colored && hand->cards & uno_of_symbol(card % 13) & ~UNO_BIT(card);

    /* The rival is the one who must follow the colour. For a challenge, it is the one who may have held it. */
    const UnoHand *rival = kind == REVERSE || kind == CHALLENGE ? s->previous : s->next;
    int may_have = rival->fresh[kind == CHALLENGE ? p->previous_color : color];
    /* A bluff is judged by what the others can tell of this hand. */
    if (kind == BLUFF) may_have = at_most(size, hand->fresh[p->color]);

    found[0] = &w->race[kind][at_most(5, plain)][at_most(4, next)];
    found[1] = &w->followers[kind][at_most(3, plain_followers)][at_most(2, attack_followers)];
    found[2] = &w->stuck[kind][at_most(4, may_have)][at_most(2, rival->size - 1)];
    found[3] = &w->wilds[kind][at_most(2, wilds)][at_most(2, draw_fours)][at_most(2, plain)];
    found[4] = &w->attacks[kind][at_most(3, attacks)][at_most(3, plain)];
    found[5] = &w->colors[kind][s->colors - (colored && hand->of_color[color] == 1)][at_most(2, size - 1)];
    found[6] = &w->behind[kind][at_most(3, s->previous->size - 1)][at_most(2, next)];
    found[7] = &w->ending[attack][at_most(3, plain)][at_most(2, plain_followers)][attack_followers > 0][at_most(2, attacks)];
    found[8] = &w->number[kind == NUMBER ? card % 13 : 10][at_most(2, next)][symbol_held];
}

/* List the moves that are worth a thought: there is only one when the seat can go out or catch. */
static inline int sensible_moves(const UnoPosition *p, int moves[UNO_MAX_MOVES]) {
    int count = uno_moves(p, moves);
    if (p->phase == UNO_PHASE_CATCH) return moves[0] = UNO_CATCH, 1;
    return p->hands[p->seat].size == 1 && moves[0] < UNO_DRAW ? 1 : count;
}

static inline float merit(const Weights *weights, const UnoPosition *p, const Summary *summary, int move) {
    const float *found[TABLES];
    look_up(weights, p, summary, move, found);
    return *found[0] + *found[1] + *found[2] + *found[3] + *found[4] + *found[5] + *found[6] + *found[7] + *found[8];
}

/* The move with the highest merit. */
static inline int policy_move(const Weights *weights, const UnoPosition *p) {
    int moves[UNO_MAX_MOVES], count = sensible_moves(p, moves), best = moves[0];
    if (count == 1) return best;
    Summary summary = summarize(p);
    float highest = -1e9f;
    for (int i = 0; i < count; i++) {
        float value = merit(weights, p, &summary, moves[i]);
        if (value > highest) highest = value, best = moves[i];
    }
    return best;
}
