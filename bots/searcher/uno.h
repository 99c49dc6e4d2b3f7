/* A UNO simulator in one header, for every table size and rule. It needs GCC or Clang, as C99 or later.
 *
 *   UnoKnowledge known = {0};
 *   uno_see(&known, line);                 every line from the referee, in order, starting with hello
 *   uno_sample(&known, &world, &random);   a position that agrees with all that this seat has seen
 *   uno_moves(&world, moves);              the legal moves
 *   uno_play(&world, move);                one of them, and all that follows until the next choice
 *   uno_playout(&world);                   on to the end of the round; then read `winner` and `points`
 *   uno_reply(move);                       prints the answer
 *
 * Copy a position with `=`. The parts are: cards and moves, positions, reading JSON, knowledge, and sampling. */
#ifndef UNO_H
#define UNO_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Cards and moves ---- */

enum { UNO_MAX_SEATS = 10, UNO_DECK = 108, UNO_MAX_MOVES = 32, UNO_NOBODY = -1 };

/* A card is 13 * colour + symbol, or a wild. Colours 0 to 3 are R, Y, G and B, and symbols 0 to 9 are the numbers. */
enum { UNO_SKIP = 10, UNO_REVERSE, UNO_DRAW_TWO, UNO_NO_COLOR = 4, UNO_WILD = 52, UNO_WILD_DRAW_FOUR, UNO_CARDS };

/* A move below 52 plays that card. Add a colour to the three that name one, and UNO_CALL to a play to call UNO. */
enum { UNO_PLAY_WILD = 52, UNO_PLAY_DRAW_FOUR = 56, UNO_CALL = 64 };
enum { UNO_DRAW = 128, UNO_PASS, UNO_ACCEPT, UNO_CHALLENGE, UNO_CATCH, UNO_NAME_COLOR };

typedef uint64_t UnoSet; /* a bit for each of the 54 different cards */
#define UNO_BIT(card) ((UnoSet)1 << (card))
#define UNO_WILDS (UNO_BIT(UNO_WILD) | UNO_BIT(UNO_WILD_DRAW_FOUR))

static inline int uno_color(int card) { return card / 13; } /* UNO_NO_COLOR for a wild */
static inline int uno_symbol(int card) { return card < UNO_WILD ? card % 13 : card; }
static inline int uno_points(int card) { return card >= UNO_WILD ? 50 : card % 13 < 10 ? card % 13 : 20; }
static inline UnoSet uno_of_color(int color) { return color == UNO_NO_COLOR ? 0 : (UnoSet)0x1fff << 13 * color; }

static inline UnoSet uno_of_symbol(int symbol) {
    return symbol >= UNO_WILD ? UNO_BIT(symbol) : (1 | UNO_BIT(13) | UNO_BIT(26) | UNO_BIT(39)) << symbol;
}

/* The cards that may be played on `top` while `color` is in force, bluffs included. */
static inline UnoSet uno_playable_on(int top, int color) {
    return uno_of_color(color) | uno_of_symbol(uno_symbol(top)) | UNO_WILDS;
}

/* The card that a play puts on top, and the colour that it puts in force. */
static inline int uno_card_of(int move) { return (move &= ~UNO_CALL) < UNO_WILD ? move : UNO_WILD + (move - 52) / 4; }
static inline int uno_color_of(int move) { return (move &= ~UNO_CALL) < UNO_WILD ? move / 13 : move % 4; }

/* A number from 0 to `below` - 1, by SplitMix64. Any value will do as the first state. */
static inline uint32_t uno_random(uint64_t *state, uint32_t below) {
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return (uint32_t)((mixed >> 32) * below >> 32);
}

static inline void uno_shuffle(uint8_t *cards, int count, uint64_t *random) {
    while (count > 1) {
        int other = (int)uno_random(random, (uint32_t)count--);
        uint8_t card = cards[other];
        cards[other] = cards[count];
        cards[count] = card;
    }
}

/* Define this before including the header to choose the order of reshuffled discards yourself. */
#ifndef UNO_RESHUFFLE
#define UNO_RESHUFFLE uno_shuffle
#endif

/* ---- Positions: one round, with every card known ---- */

typedef struct {
    int target, rounds, uno_penalty, max_turns; /* `rounds` is 0 in a game to the target */
    enum { UNO_BLUFFS_CHALLENGED, UNO_BLUFFS_FORBIDDEN, UNO_BLUFFS_FREE } wild_draw_four;
    bool stacking, stacking_draw_four, draw_until_playable, must_play, opening_action;
} UnoRules;

#define UNO_CLASSIC {500, 0, 2, 1000, UNO_BLUFFS_CHALLENGED, false, false, false, false, true}

typedef struct {
    UnoSet cards;
    uint8_t size, copies[UNO_CARDS];
    uint8_t of_color[5]; /* how many it holds of each colour, and of wilds */
    uint8_t fresh[4];    /* by colour: the cards it has got since it last drew on that colour. Everyone can see this */
} UnoHand;

typedef enum { UNO_PHASE_PLAY, UNO_PHASE_DRAWN, UNO_PHASE_PENALTY, UNO_PHASE_CATCH, UNO_PHASE_COLOR } UnoPhase;

typedef struct {
    UnoRules rules;
    int round;       /* from 1 */
    int seats, seat; /* `seat` must choose. It is UNO_NOBODY once the round is over */
    UnoPhase phase;
    int top, color, previous_color, direction, pending, turns_left;
    int drawn;          /* the card that the `drawn` phase asks about */
    int player;         /* who played the top card */
    bool bluffed;       /* whether the top card is a W+4 that was a bluff */
    int winner, points; /* once the round is over */
    uint64_t random;    /* for reshuffles */
    int pile_size, discards_size;
    uint8_t pile[UNO_DECK], discards[UNO_DECK]; /* the last is the uppermost; `top` is not among the discards */
    UnoHand hands[UNO_MAX_SEATS];
} UnoPosition;

static inline void uno_give(UnoHand *hand, int card) {
    hand->cards |= UNO_BIT(card);
    hand->copies[card]++, hand->of_color[uno_color(card)]++, hand->size++;
    for (int color = 0; color < 4; color++) hand->fresh[color] += hand->fresh[color] < hand->size;
}

static inline void uno_remove(UnoHand *hand, int card) {
    if (!--hand->copies[card]) hand->cards &= ~UNO_BIT(card);
    hand->of_color[uno_color(card)]--, hand->size--;
    for (int color = 0; color < 4; color++) hand->fresh[color] -= hand->fresh[color] > hand->size;
}

static inline int uno_hand_points(const UnoHand *hand) {
    int points = 0;
    for (UnoSet rest = hand->cards; rest; rest &= rest - 1)
        points += uno_points(__builtin_ctzll(rest)) * hand->copies[__builtin_ctzll(rest)];
    return points;
}

/* The seat that is `step` from this one, where `step` is 1 or -1. */
static inline int uno_neighbor(const UnoPosition *p, int seat, int step) {
    seat += step;
    return seat < 0 ? p->seats - 1 : seat == p->seats ? 0 : seat;
}

static inline int uno_after(const UnoPosition *p, int seat) { return uno_neighbor(p, seat, p->direction); }

/* Whether it would be a bluff for this seat to play a W+4 now. */
static inline bool uno_would_bluff(const UnoPosition *p, int seat) {
    return p->rules.wild_draw_four != UNO_BLUFFS_FREE && p->hands[seat].of_color[p->color];
}

/* Those of `cards` that the seat holds and may play. */
static inline UnoSet uno_allowed(const UnoPosition *p, int seat, UnoSet cards) {
    if (p->rules.wild_draw_four == UNO_BLUFFS_FORBIDDEN && uno_would_bluff(p, seat))
        cards &= ~UNO_BIT(UNO_WILD_DRAW_FOUR);
    return cards & p->hands[seat].cards & uno_playable_on(p->top, p->color);
}

static inline UnoSet uno_stackable(const UnoPosition *p, int seat) {
    bool stacking = p->top == UNO_WILD_DRAW_FOUR ? p->rules.stacking_draw_four : p->rules.stacking;
    return stacking ? uno_allowed(p, seat, uno_of_symbol(uno_symbol(p->top))) : 0;
}

static inline bool uno_may_challenge(const UnoPosition *p) {
    return p->top == UNO_WILD_DRAW_FOUR && p->rules.wild_draw_four == UNO_BLUFFS_CHALLENGED;
}

/* The cards that answer the open question. */
static inline UnoSet uno_legal_cards(const UnoPosition *p) {
    if (p->phase == UNO_PHASE_PLAY) return uno_allowed(p, p->seat, ~(UnoSet)0);
    if (p->phase == UNO_PHASE_DRAWN) return UNO_BIT(p->drawn);
    return p->phase == UNO_PHASE_PENALTY ? uno_stackable(p, p->seat) : 0;
}

/* Write the legal moves, lowest first, and return how many there are. A play calls UNO when that is due. */
static inline int uno_moves(const UnoPosition *p, int moves[UNO_MAX_MOVES]) {
    if (p->seat == UNO_NOBODY) return 0;
    int count = 0, call = p->hands[p->seat].size == 2 ? UNO_CALL : 0;
    for (UnoSet rest = uno_legal_cards(p); rest; rest &= rest - 1) {
        int card = __builtin_ctzll(rest), first = card == UNO_WILD ? UNO_PLAY_WILD : UNO_PLAY_DRAW_FOUR;
        if (card < UNO_WILD) moves[count++] = card + call;
        else for (int color = 0; color < 4; color++) moves[count++] = first + color + call;
    }
    if (p->phase == UNO_PHASE_PLAY && !p->rules.must_play && p->pile_size + p->discards_size) moves[count++] = UNO_DRAW;
    if (p->phase == UNO_PHASE_DRAWN || p->phase == UNO_PHASE_CATCH) moves[count++] = UNO_PASS;
    if (p->phase == UNO_PHASE_PENALTY) moves[count++] = UNO_ACCEPT;
    if (p->phase == UNO_PHASE_PENALTY && uno_may_challenge(p)) moves[count++] = UNO_CHALLENGE;
    if (p->phase == UNO_PHASE_CATCH) moves[count++] = UNO_CATCH;
    if (p->phase == UNO_PHASE_COLOR) for (int color = 0; color < 4; color++) moves[count++] = UNO_NAME_COLOR + color;
    return count;
}

static inline void uno_ask(UnoPosition *p, int seat, UnoPhase phase) { p->seat = seat, p->phase = phase; }

/* Draw as many of the cards wanted as there are. Returns the last one, or -1. */
static inline int uno_draw(UnoPosition *p, int seat, int wanted) {
    if (p->pile_size < wanted && p->discards_size) {
        UNO_RESHUFFLE(p->discards, p->discards_size, &p->random);
        memmove(p->pile + p->discards_size, p->pile, (size_t)p->pile_size);
        memcpy(p->pile, p->discards, (size_t)p->discards_size);
        p->pile_size += p->discards_size, p->discards_size = 0;
    }
    int card = -1;
    while (wanted-- && p->pile_size) uno_give(&p->hands[seat], card = p->pile[--p->pile_size]);
    return card;
}

/* Draw for the seat's turn. Returns whether it is then asked about a playable card. */
static inline bool uno_draw_for_turn(UnoPosition *p, int seat) {
    bool playable = false;
    while (!playable && (p->drawn = uno_draw(p, seat, 1)) >= 0) {
        playable = uno_allowed(p, seat, UNO_BIT(p->drawn));
        if (!p->rules.draw_until_playable) break;
    }
    p->hands[seat].fresh[p->color] = 0;
    if (playable) uno_ask(p, seat, UNO_PHASE_DRAWN);
    return playable;
}

static inline void uno_end_round(UnoPosition *p, int winner) {
    p->seat = UNO_NOBODY, p->winner = winner, p->points = 0;
    for (int seat = 0; seat < p->seats; seat++) p->points += seat == winner ? 0 : uno_hand_points(&p->hands[seat]);
}

static inline int uno_first_seat(const UnoPosition *p) { return (p->round - 1) % p->seats; }

/* Play out turns from `seat` on, until a seat has a choice or the round stalls. */
static inline void uno_begin_turn(UnoPosition *p, int seat) {
    for (; p->turns_left; seat = uno_after(p, seat)) {
        p->turns_left--;
        if (p->hands[seat].cards & uno_playable_on(p->top, p->color)) {
            uno_ask(p, seat, UNO_PHASE_PLAY);
            return;
        }
        if (uno_draw_for_turn(p, seat)) return;
    }
    int lowest = uno_first_seat(p);
    for (int step = 1; step < p->seats; step++) {
        seat = (uno_first_seat(p) + step) % p->seats;
        if (uno_hand_points(&p->hands[seat]) < uno_hand_points(&p->hands[lowest])) lowest = seat;
    }
    uno_end_round(p, lowest);
}

static inline void uno_take_penalty(UnoPosition *p, int seat, int extra) {
    uno_draw(p, seat, p->pending + extra);
    p->pending = 0;
}

/* Apply the top card's skip or penalty, if it has one, and go on to the next question. */
static inline void uno_resolve_top_card(UnoPosition *p) {
    int victim = uno_after(p, p->player), symbol = uno_symbol(p->top);
    if (p->pending && (uno_may_challenge(p) || uno_stackable(p, victim))) {
        uno_ask(p, victim, UNO_PHASE_PENALTY);
        return;
    }
    bool skipped = p->pending || symbol == UNO_SKIP || (symbol == UNO_REVERSE && p->seats == 2);
    if (p->pending) uno_take_penalty(p, victim, 0);
    uno_begin_turn(p, skipped ? uno_after(p, victim) : victim);
}

static inline void uno_play_card(UnoPosition *p, int move) {
    int seat = p->player = p->seat, card = uno_card_of(move), symbol = uno_symbol(card);
    UnoHand *hand = &p->hands[seat];
    uno_remove(hand, card);
    p->bluffed = card == UNO_WILD_DRAW_FOUR && uno_would_bluff(p, seat);
    p->discards[p->discards_size++] = (uint8_t)p->top;
    p->top = card, p->previous_color = p->color, p->color = uno_color_of(move);
    p->pending += symbol == UNO_DRAW_TWO ? 2 : card == UNO_WILD_DRAW_FOUR ? 4 : 0;
    if (symbol == UNO_REVERSE) p->direction = -p->direction;
    if (!hand->size) {
        uno_take_penalty(p, uno_after(p, seat), 0);
        uno_end_round(p, seat);
    } else if (hand->size == 1 && !(move & UNO_CALL) && p->rules.uno_penalty) {
        uno_ask(p, uno_after(p, seat), UNO_PHASE_CATCH);
    } else {
        uno_resolve_top_card(p);
    }
}

/* Make a legal move, and run on to the next choice or the end of the round. The move is not checked. */
static inline void uno_play(UnoPosition *p, int move) {
    int seat = p->seat, next = uno_after(p, seat);
    if (move < UNO_DRAW) {
        uno_play_card(p, move);
    } else if (move == UNO_DRAW) {
        if (!uno_draw_for_turn(p, seat)) uno_begin_turn(p, next);
    } else if (p->phase == UNO_PHASE_CATCH) {
        if (move == UNO_CATCH) uno_draw(p, p->player, p->rules.uno_penalty);
        if (move == UNO_CATCH || next == p->player) uno_resolve_top_card(p);
        else p->seat = next;
    } else if (move == UNO_PASS) {
        uno_begin_turn(p, next);
    } else if (move == UNO_CHALLENGE && p->bluffed) {
        uno_take_penalty(p, p->player, 0);
        uno_begin_turn(p, seat);
    } else if (p->phase == UNO_PHASE_PENALTY) {
        uno_take_penalty(p, seat, move == UNO_CHALLENGE ? 2 : 0);
        uno_begin_turn(p, next);
    } else {
        p->color = move - UNO_NAME_COLOR;
        uno_begin_turn(p, seat);
    }
}

/* Start a round from a deck whose last card is the uppermost. The card turned up must not be a W+4. */
static inline void uno_open(UnoPosition *p, const UnoRules *rules, int seats, int round, const uint8_t deck[UNO_DECK]) {
    memset(p, 0, sizeof *p);
    p->rules = *rules, p->seats = seats, p->round = round, p->direction = 1, p->turns_left = rules->max_turns;
    memcpy(p->pile, deck, p->pile_size = UNO_DECK);
    for (int seat = 0; seat < seats; seat++) uno_draw(p, seat, 7);
    p->top = p->pile[--p->pile_size], p->color = uno_color(p->top);
    int first = uno_first_seat(p), symbol = rules->opening_action ? uno_symbol(p->top) : 0;
    if (symbol == UNO_REVERSE) p->direction = -1;
    if (symbol == UNO_DRAW_TWO) uno_draw(p, first, 2);
    if (p->top == UNO_WILD) uno_ask(p, first, UNO_PHASE_COLOR);
    else uno_begin_turn(p, symbol >= UNO_SKIP ? uno_after(p, first) : first);
}

static inline int uno_copies(int card) { return card >= UNO_WILD ? 4 : card % 13 ? 2 : 1; }

/* Start a round from a fresh shuffle, for self-play. */
static inline void uno_deal(UnoPosition *p, const UnoRules *rules, int seats, int round, uint64_t *random) {
    uint8_t deck[UNO_DECK];
    for (int card = 0, size = 0; card < UNO_CARDS; card++)
        for (int copy = 0; copy < uno_copies(card); copy++) deck[size++] = (uint8_t)card;
    do uno_shuffle(deck, UNO_DECK, random);
    while (deck[UNO_DECK - 1 - 7 * seats] == UNO_WILD_DRAW_FOUR);
    uno_open(p, rules, seats, round, deck);
    p->random = uno_random(random, UINT32_MAX);
}

/* A quick, plain choice: a card of the longest colour, or else a wild. It never bluffs, challenges or draws by choice. */
static inline int uno_quick_move(const UnoPosition *p) {
    const UnoHand *hand = &p->hands[p->seat];
    UnoSet cards = uno_legal_cards(p);
    int longest = -1, call = hand->size == 2 ? UNO_CALL : 0;
    for (int color = 0; color < 4; color++)
        if (!(cards & ~UNO_WILDS) || cards & uno_of_color(color))
            if (longest < 0 || hand->of_color[color] > hand->of_color[longest]) longest = color;
    if (cards & ~UNO_WILDS) return 63 - __builtin_clzll(cards & uno_of_color(longest)) + call;
    if (cards & UNO_BIT(UNO_WILD)) return UNO_PLAY_WILD + longest + call;
    if (cards && !uno_would_bluff(p, p->seat)) return UNO_PLAY_DRAW_FOUR + longest + call;
    if (p->phase == UNO_PHASE_COLOR) return UNO_NAME_COLOR + longest;
    return p->phase == UNO_PHASE_CATCH ? UNO_CATCH : p->phase == UNO_PHASE_PENALTY ? UNO_ACCEPT : UNO_PASS;
}

/* Play on to the end of the round, with quick moves for every seat. */
static inline void uno_playout(UnoPosition *p) {
    while (p->seat != UNO_NOBODY) uno_play(p, uno_quick_move(p));
}

/* ---- Reading the referee's compact JSON. A value is a pointer to its first character, or NULL ---- */

static inline const char *uno_json_first(const char *list) {
    return list && (*list == '[' || *list == '{') && list[1] != ']' && list[1] != '}' ? list + 1 : NULL;
}

static inline const char *uno_json_end(const char *at) {
    int depth = 0;
    for (bool quoted = false; *at && (quoted || depth || !strchr(",:]}", *at)); at++) {
        if (*at == '"') quoted = !quoted;
        else if (quoted) at += *at == '\\' && at[1];
        else depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    return at;
}

static inline const char *uno_json_next(const char *item) {
    const char *end = uno_json_end(item);
    return *end == ',' || *end == ':' ? end + 1 : NULL;
}

#define UNO_JSON_EACH(item, list) for (const char *item = uno_json_first(list); item; item = uno_json_next(item))

static inline bool uno_json_is(const char *value, const char *text) {
    size_t length = strlen(text);
    return value && *value == '"' && !strncmp(value + 1, text, length) && value[length + 1] == '"';
}

static inline const char *uno_json_get(const char *object, const char *name) {
    for (const char *key = uno_json_first(object); key; key = uno_json_next(uno_json_next(key)))
        if (uno_json_is(key, name)) return uno_json_next(key);
    return NULL;
}

/* A field that is a number or a boolean. It is 0 if it is null or absent. */
static inline int uno_json_int(const char *object, const char *name) {
    const char *value = uno_json_get(object, name);
    return !value ? 0 : *value == 't' ? 1 : atoi(value);
}

static const char UNO_COLOR_LETTERS[] = "RYGBW", UNO_SYMBOL_LETTERS[] = "0123456789SR+";

static inline int uno_json_color(const char *text) { return (int)(strchr(UNO_COLOR_LETTERS, text[1]) - UNO_COLOR_LETTERS); }

static inline int uno_json_card(const char *text) {
    if (text[1] == 'W') return text[2] == '+' ? UNO_WILD_DRAW_FOUR : UNO_WILD;
    return 13 * uno_json_color(text) + (int)(strchr(UNO_SYMBOL_LETTERS, text[2]) - UNO_SYMBOL_LETTERS);
}

/* Print a move as the answer to a turn. */
static inline void uno_reply(int move) {
    static const char *const actions[] = {"draw", "pass", "accept", "challenge", "catch"};
    if (move >= UNO_NAME_COLOR) {
        printf("{\"action\":\"color\",\"color\":\"%c\"}\n", UNO_COLOR_LETTERS[move - UNO_NAME_COLOR]);
    } else if (move >= UNO_DRAW) {
        printf("{\"action\":\"%s\"}\n", actions[move - UNO_DRAW]);
    } else {
        int card = uno_card_of(move), color = UNO_COLOR_LETTERS[uno_color_of(move)];
        printf("{\"action\":\"play\",\"card\":");
        if (card >= UNO_WILD) printf("\"%s\",\"color\":\"%c\"", card == UNO_WILD ? "W" : "W+4", color);
        else printf("\"%c%c%s\"", color, UNO_SYMBOL_LETTERS[card % 13], card % 13 == UNO_DRAW_TWO ? "2" : "");
        puts(move & UNO_CALL ? ",\"uno\":true}" : "}");
    }
    fflush(stdout);
}

/* Answer a message that is not a turn, such as hello, with its first legal entry if it has one. */
static inline void uno_reply_first(const char *message) {
    const char *entry = uno_json_first(uno_json_get(message, "legal"));
    if (entry) printf("%.*s\n", (int)(uno_json_end(entry) - entry), entry);
    fflush(stdout);
}

/* ---- Knowledge: what one seat has seen ----
 *
 * Every card in a hand or in the pile is a slot, which has the set of the copies that it may be. Copies are told apart
 * because a reshuffle can put one R7 in the pile while the other must still be in a hand. */

__extension__ typedef unsigned __int128 UnoCopies; /* a card's copies are its bit and that + 64; a wild also has + 2 */

static inline UnoCopies uno_copies_of(UnoSet cards) {
    UnoSet low = (cards & (UNO_BIT(UNO_CARDS) - 1)) | (cards & UNO_WILDS) << 2;
    return (UnoCopies)(low & ~uno_of_symbol(0)) << 64 | low;
}

static inline int uno_card_of_copy(int copy) { return (copy &= 63) < UNO_CARDS ? copy : copy - 2; }
static inline UnoCopies uno_lowest(UnoCopies copies) { return copies & (~copies + 1); }

static inline int uno_count(UnoCopies copies) {
    return __builtin_popcountll((uint64_t)copies) + __builtin_popcountll((uint64_t)(copies >> 64));
}

typedef struct {
    int size;
    UnoCopies may_be[UNO_DECK]; /* what is certain. In a hand, the oldest card is first */
    UnoSet likely[UNO_DECK];    /* what the seat's draws suggest */
    unsigned held_colors;       /* a bit for each colour that a guilty verdict proved, until the seat plays one */
} UnoSlots;

typedef struct {
    bool no_hints;                   /* set this to ignore what draws suggest */
    int move_ms, bank_ms, time_ms;   /* the limits, and the time for this reply */
    int seat, seed;                  /* from game_start */
    int scores[UNO_MAX_SEATS];
    int guilty[UNO_MAX_SEATS], innocent[UNO_MAX_SEATS];   /* the verdicts on each seat's W+4s in this game */
    int accepted[UNO_MAX_SEATS], challenged[UNO_MAX_SEATS]; /* how each seat has answered a W+4 in this game */
    UnoPosition table;               /* all that is in the open, and this seat's hand. Of other hands, the size */
    UnoSlots hands[UNO_MAX_SEATS], pile;
    UnoCopies unseen;
    bool drawing; /* whether the last event was a draw for a turn */
    int judged;   /* how many cards the top card's player had left, which a challenge would judge */
} UnoKnowledge;

/* One of the slots from `first` up to `end` has turned out to be this card. Remove it. */
static inline void uno_reveal(UnoKnowledge *known, UnoSlots *slots, int first, int end, int card) {
    UnoCopies copies = uno_copies_of(UNO_BIT(card)) & known->unseen, candidates = 0;
    int place = first;
    while (place < end - 1 && !(slots->may_be[place] & copies)) place++;
    UnoCopies removed = slots->may_be[place], copy = uno_lowest(removed & copies);
    /* It may really have been another slot, or another copy. Those take over what the removed ones might have been. */
    for (int other = place; other < end; other++)
        if (slots->may_be[other] & copies) candidates |= slots->may_be[other] & copies, slots->may_be[other] |= removed;
    memmove(slots->may_be + place, slots->may_be + place + 1, (size_t)(--slots->size - place) * sizeof removed);
    for (int seat = 0; seat <= known->table.seats; seat++) {
        UnoSlots *each = seat < known->table.seats ? &known->hands[seat] : &known->pile;
        for (int i = 0; i < each->size; i++)
            if (each->may_be[i] & copy) each->may_be[i] = (each->may_be[i] | candidates) & ~copy;
    }
    known->unseen &= ~copy;
}

/* Count a card as unseen again, and return its copy. */
static inline UnoCopies uno_hide(UnoKnowledge *known, int card) {
    UnoCopies copy = uno_lowest(uno_copies_of(UNO_BIT(card)) & ~known->unseen);
    known->unseen |= copy;
    return copy;
}

static inline void uno_rule_out(UnoSlots *hand, int first, int end, UnoSet cards) {
    for (int i = first; i < end; i++) hand->may_be[i] &= ~uno_copies_of(cards);
}

static inline int uno_reveal_from_pile(UnoKnowledge *known, const char *text) {
    int card = uno_json_card(text);
    uno_reveal(known, &known->pile, known->pile.size - 1, known->pile.size, card);
    return card;
}

/* Move cards from the pile to a hand. `cards` lists them if the hand is this seat's own. */
static inline void uno_see_cards_taken(UnoKnowledge *known, int seat, int count, const char *cards) {
    UnoHand *open = &known->table.hands[seat];
    UnoSlots *hand = &known->hands[seat];
    if (seat == known->seat) {
        UNO_JSON_EACH(card, cards) uno_give(open, uno_reveal_from_pile(known, card));
        return;
    }
    for (int color = 0; color < 4; color++) open->fresh[color] += count;
    for (open->size += count; count--; hand->size++)
        hand->may_be[hand->size] = known->pile.may_be[--known->pile.size], hand->likely[hand->size] = ~(UnoSet)0;
}

static inline void uno_see_round_start(UnoKnowledge *known, const char *event) {
    UnoPosition *table = &known->table;
    memset(table->hands, 0, sizeof table->hands);
    known->unseen = uno_copies_of(~(UnoSet)0);
    for (known->pile.size = 0; known->pile.size < UNO_DECK;) known->pile.may_be[known->pile.size++] = known->unseen;
    for (int seat = 0; seat < table->seats; seat++) known->hands[seat].size = 0, known->hands[seat].held_colors = 0;
    for (int seat = 0; seat < table->seats; seat++) uno_see_cards_taken(known, seat, 7, uno_json_get(event, "hand"));
    table->top = uno_reveal_from_pile(known, uno_json_get(event, "top"));
    table->color = table->previous_color = uno_color(table->top);
    table->round = uno_json_int(event, "round"), table->turns_left = table->rules.max_turns;
    table->discards_size = table->pending = known->judged = 0;
}

static inline void uno_see_rival_play(UnoKnowledge *known, int seat, int card) {
    UnoSlots *hand = &known->hands[seat];
    UnoHand *open = &known->table.hands[seat];
    int first = known->drawing ? hand->size - 1 : 0, place = first;
    while (place < hand->size && !(hand->likely[place] & UNO_BIT(card))) place++;
    if (place == hand->size) { /* it drew by choice: to save this wild, or else its draws say nothing */
        if (card < UNO_WILD) memset(hand->likely, 0xff, sizeof hand->likely);
        place = 0;
    }
    memmove(hand->likely + place, hand->likely + place + 1, (size_t)(hand->size - 1 - place) * sizeof(UnoSet));
    uno_reveal(known, hand, first, hand->size, card);
    hand->held_colors &= ~(1u << uno_color(card));
    open->size--;
    for (int color = 0; color < 4; color++) open->fresh[color] -= open->fresh[color] > open->size;
    if (card == UNO_WILD_DRAW_FOUR && known->table.rules.wild_draw_four == UNO_BLUFFS_FORBIDDEN)
        uno_rule_out(hand, 0, hand->size, uno_of_color(known->table.color));
}

static inline void uno_see_play(UnoKnowledge *known, int seat, const char *event) {
    UnoPosition *table = &known->table;
    int card = uno_json_card(uno_json_get(event, "card"));
    if (seat == known->seat) uno_remove(&table->hands[seat], card);
    else uno_see_rival_play(known, seat, card);
    table->turns_left -= !known->drawing && !table->pending;
    table->discards[table->discards_size++] = (uint8_t)table->top;
    table->top = card, table->player = seat, table->previous_color = table->color;
    table->color = card < UNO_WILD ? uno_color(card) : uno_json_color(uno_json_get(event, "color"));
    table->pending += uno_symbol(card) == UNO_DRAW_TWO ? 2 : card == UNO_WILD_DRAW_FOUR ? 4 : 0;
    known->judged = table->hands[seat].size;
}

/* A seat has drawn for its turn, or passed, in place of playing. */
static inline void uno_see_no_play(UnoKnowledge *known, int seat, bool passed) {
    UnoPosition *table = &known->table;
    UnoSlots *hand = &known->hands[seat];
    UnoSet playable = uno_playable_on(table->top, table->color);
    table->turns_left -= !known->drawing;
    if (seat == known->seat) return;
    for (int i = 0; i < hand->size; i++) hand->likely[i] &= ~playable;
    if (!known->drawing) {
        if (passed || table->rules.must_play) uno_rule_out(hand, 0, hand->size, playable);
    } else if (!passed) { /* it is drawing until it can play, and a forbidden bluff does not stop that */
        if (table->rules.wild_draw_four == UNO_BLUFFS_FORBIDDEN) playable &= ~UNO_BIT(UNO_WILD_DRAW_FOUR);
        uno_rule_out(hand, hand->size - 1, hand->size, playable);
    } else if (table->rules.draw_until_playable && known->pile.size + table->discards_size) {
        uno_rule_out(hand, hand->size - 1, hand->size, ~playable);
        hand->likely[hand->size - 1] = playable;
    }
}

static inline void uno_see_challenge(UnoKnowledge *known, int seat, const char *event) {
    int against = uno_json_int(event, "against"), guilty = uno_json_int(event, "guilty"), shown = 0;
    UnoSlots *hand = &known->hands[against];
    known->challenged[seat]++, known->guilty[against] += guilty, known->innocent[against] += !guilty;
    if (against == known->seat) return;
    UNO_JSON_EACH(text, uno_json_get(event, "hand")) {
        int card = uno_json_card(text);
        uno_reveal(known, hand, shown, known->judged, card);
        memmove(hand->may_be + shown + 1, hand->may_be + shown, (size_t)(hand->size++ - shown) * sizeof(UnoCopies));
        hand->may_be[shown] = uno_hide(known, card), hand->likely[shown++] = UNO_BIT(card);
    }
    if (guilty) hand->held_colors |= 1u << known->table.previous_color;
    else uno_rule_out(hand, 0, known->judged, uno_of_color(known->table.previous_color));
}

static inline void uno_see_reshuffle(UnoKnowledge *known) {
    UnoSlots *pile = &known->pile;
    int count = known->table.discards_size;
    UnoCopies shuffled = 0;
    for (int i = 0; i < count; i++) shuffled |= uno_hide(known, known->table.discards[i]);
    memmove(pile->may_be + count, pile->may_be, (size_t)pile->size * sizeof shuffled);
    for (int i = 0; i < count; i++) pile->may_be[i] = shuffled;
    pile->size += count, known->table.discards_size = 0;
}

static inline void uno_see_event(UnoKnowledge *known, const char *event) {
    UnoPosition *table = &known->table;
    const char *kind = uno_json_get(event, "event");
    int seat = uno_json_int(event, "seat");
    if (uno_json_is(kind, "play")) {
        uno_see_play(known, seat, event);
        known->drawing = false;
    } else if (uno_json_is(kind, "draw")) {
        bool for_turn = uno_json_is(uno_json_get(event, "reason"), "turn");
        const char *cards = uno_json_get(event, "cards");
        if (for_turn) uno_see_no_play(known, seat, false);
        uno_see_cards_taken(known, seat, uno_json_int(event, "count"), cards);
        if (for_turn) table->hands[seat].fresh[table->color] = 0;
        if (for_turn && cards) table->drawn = uno_json_card(uno_json_first(cards));
        known->drawing = for_turn;
    } else if (uno_json_is(kind, "pass")) {
        uno_see_no_play(known, seat, true);
        table->hands[seat].fresh[table->color] = 0, known->drawing = false;
    } else if (uno_json_is(kind, "skip")) {
        known->accepted[seat] += table->pending && uno_may_challenge(table);
        table->pending = 0;
    } else if (uno_json_is(kind, "challenge")) {
        uno_see_challenge(known, seat, event);
        table->pending = 0;
    } else if (uno_json_is(kind, "reshuffle")) {
        uno_see_reshuffle(known);
    } else if (uno_json_is(kind, "color")) {
        table->color = uno_json_color(uno_json_get(event, "color"));
    } else if (uno_json_is(kind, "round_start")) {
        uno_see_round_start(known, event);
    } else if (uno_json_is(kind, "game_start")) {
        known->seat = seat, known->seed = uno_json_int(event, "seed"), table->seats = uno_json_int(event, "seats");
        for (int i = 0; i < UNO_MAX_SEATS; i++)
            known->guilty[i] = known->innocent[i] = known->accepted[i] = known->challenged[i] = 0;
        known->drawing = false;
    }
}

static inline void uno_see_hello(UnoKnowledge *known, const char *hello) {
    const char *options = uno_json_get(hello, "rules"), *limits = uno_json_get(hello, "limits");
    const char *bluffs = uno_json_get(options, "wild_draw_four");
    UnoRules *rules = &known->table.rules;
    rules->wild_draw_four = uno_json_is(bluffs, "honest") ? UNO_BLUFFS_FORBIDDEN
                            : uno_json_is(bluffs, "free") ? UNO_BLUFFS_FREE : UNO_BLUFFS_CHALLENGED;
    rules->target = uno_json_int(options, "target"), rules->rounds = uno_json_int(options, "rounds");
    rules->uno_penalty = uno_json_int(options, "uno_penalty"), rules->max_turns = uno_json_int(options, "max_turns");
    rules->stacking = uno_json_int(options, "stacking"), rules->must_play = uno_json_int(options, "must_play");
    rules->stacking_draw_four = uno_json_int(options, "stacking_draw_four");
    rules->draw_until_playable = uno_json_int(options, "draw_until_playable");
    rules->opening_action = uno_json_int(options, "opening_action");
    known->move_ms = uno_json_int(limits, "move_ms"), known->bank_ms = uno_json_int(limits, "bank_ms");
}

/* Take in a line from the referee. Returns whether it is a turn, which is when uno_sample() can be called. */
static inline bool uno_see(UnoKnowledge *known, const char *message) {
    static const char *const phases[] = {"play", "drawn", "penalty", "catch", "color"};
    UnoPosition *table = &known->table;
    const char *type = uno_json_get(message, "type"), *phase = uno_json_get(message, "phase");
    if (uno_json_is(type, "hello")) uno_see_hello(known, message);
    if (!uno_json_is(type, "turn")) return false;
    if (table->seats && table->phase == UNO_PHASE_PLAY) table->turns_left++; /* its events count that turn again */
    UNO_JSON_EACH(event, uno_json_get(message, "events")) uno_see_event(known, event);
    for (int i = 0; i < 5; i++)
        if (uno_json_is(phase, phases[i])) uno_ask(table, known->seat, (UnoPhase)i);
    table->turns_left -= table->phase == UNO_PHASE_PLAY;
    table->direction = uno_json_int(message, "direction"), table->pile_size = known->pile.size;
    known->time_ms = uno_json_int(message, "time_ms");
    int seat = 0;
    UNO_JSON_EACH(score, uno_json_get(message, "scores")) known->scores[seat++] = atoi(score);
    return true;
}

/* ---- Sampling: giving each slot a different one of the unseen copies ---- */

enum { UNO_HINT_PERCENT = 90, UNO_WILD_HINT_PERCENT = 50 }; /* how often a draw is believed: seats do save wilds */
enum { UNO_SAMPLE_TRIES = 200 };

typedef struct {
    int size, spare_size;
    UnoCopies may_be[UNO_DECK];
    uint8_t copy[UNO_DECK], spare[UNO_DECK]; /* each slot's copy, and the copies that no slot has yet */
    int filled_size;
    uint8_t filled[UNO_DECK];
} UnoDealing;

/* Give the slot a spare copy at random or, if none fits, that of a slot which can take another. */
static inline bool uno_fill(UnoDealing *d, int slot, UnoCopies *tried, uint64_t *random) {
    int pick = (int)uno_random(random, (uint32_t)d->spare_size), fitting = 0;
    for (int tries = 0; tries < 8 && !(d->may_be[slot] >> d->spare[pick] & 1); tries++)
        pick = (int)uno_random(random, (uint32_t)d->spare_size);
    if (!(d->may_be[slot] >> d->spare[pick] & 1))
        for (int i = 0; i < d->spare_size; i++)
            if (d->may_be[slot] >> d->spare[i] & 1 && !uno_random(random, (uint32_t)++fitting)) pick = i;
    if (d->may_be[slot] >> d->spare[pick] & 1) {
        d->copy[slot] = d->spare[pick], d->spare[pick] = d->spare[--d->spare_size];
        return true;
    }
    for (int i = 0; i < d->filled_size; i++) {
        int other = d->filled[i], copy = d->copy[other];
        if (!((d->may_be[slot] & ~*tried) >> copy & 1)) continue;
        *tried |= (UnoCopies)1 << copy;
        if (uno_fill(d, other, tried, random)) return d->copy[slot] = (uint8_t)copy, true;
    }
    return false;
}

/* Fill every slot: those of the hands, in the order of the seats, and then the pile's. False if the hints conflict. */
static inline bool uno_fill_all(const UnoKnowledge *known, UnoDealing *d, bool hints, uint64_t *random) {
    int options[UNO_DECK];
    d->size = d->spare_size = 0;
    for (int half = 0; half < 128; half += 64)
        for (uint64_t rest = (uint64_t)(known->unseen >> half); rest; rest &= rest - 1)
            d->spare[d->spare_size++] = (uint8_t)(half + __builtin_ctzll(rest));
    for (int seat = 0; seat < known->table.seats; seat++) {
        const UnoSlots *hand = &known->hands[seat];
        uint32_t doubt = hints ? uno_random(random, 100) : 100;
        UnoSet anyway = doubt >= UNO_HINT_PERCENT ? ~(UnoSet)0 : doubt >= UNO_WILD_HINT_PERCENT ? UNO_WILDS : 0;
        for (int i = 0; i < hand->size; i++) {
            UnoCopies likely = hand->may_be[i] & uno_copies_of(hand->likely[i] | anyway);
            d->may_be[d->size] = likely ? likely : hand->may_be[i];
            /* Filling the slots with the fewest options first keeps the deal even. */
            int place = d->size, count = uno_count(d->may_be[d->size]);
            for (; place && options[d->filled[place - 1]] > count; place--) d->filled[place] = d->filled[place - 1];
            options[d->size] = count, d->filled[place] = (uint8_t)d->size++;
        }
    }
    for (int i = 0; i < known->pile.size; i++, d->size++)
        d->may_be[d->size] = known->pile.may_be[i], d->filled[d->size] = (uint8_t)d->size;
    for (d->filled_size = 0; d->filled_size < d->size; d->filled_size++) {
        UnoCopies tried = 0;
        if (!uno_fill(d, d->filled[d->filled_size], &tried, random)) return false;
    }
    return true;
}

/* Make a position that stands at this seat's question, with the unseen cards dealt at random where they can be. */
static inline void uno_sample(const UnoKnowledge *known, UnoPosition *world, uint64_t *random) {
    UnoDealing d;
    bool agrees = false;
    for (int tries = 0; !agrees && tries < UNO_SAMPLE_TRIES; tries++) {
        if (!uno_fill_all(known, &d, !known->no_hints, random)) uno_fill_all(known, &d, false, random);
        *world = known->table;
        const uint8_t *copy = d.copy;
        agrees = true;
        for (int seat = 0; seat < world->seats; seat++) {
            if (seat == known->seat) continue;
            UnoHand *hand = &world->hands[seat];
            hand->size = 0;
            for (int i = 0; i < known->hands[seat].size; i++) {
                uno_give(hand, uno_card_of_copy(*copy++));
                if (seat == world->player && i < known->judged && uno_may_challenge(world))
                    world->bluffed = hand->of_color[world->previous_color];
            }
            memcpy(hand->fresh, known->table.hands[seat].fresh, sizeof hand->fresh);
            for (int color = 0; color < 4; color++)
                if (known->hands[seat].held_colors >> color & 1 && !hand->of_color[color]) agrees = false;
        }
        for (int i = 0; i < world->pile_size; i++) world->pile[i] = (uint8_t)uno_card_of_copy(*copy++);
    }
    world->random = uno_random(random, UINT32_MAX);
}

#endif
