/* Print the seconds for one move of a C playout. benchmarks/playouts.py builds and runs this. */
#include <time.h>

#include "uno.h"

enum { DEALS = 1000, REPEATS = 200 };

int main(void) {
    static UnoPosition deals[DEALS];
    UnoRules rules = UNO_CLASSIC;
    uint64_t random = 1;
    long moves = 0;
    for (int i = 0; i < DEALS; i++) {
        uno_deal(&deals[i], &rules, 2, 1, &random);
        for (UnoPosition trial = deals[i]; trial.seat != UNO_NOBODY; moves++) uno_play(&trial, uno_quick_move(&trial));
    }
    volatile int points = 0; /* so that the compiler cannot leave the playouts out */
    clock_t began = clock();
    for (int i = 0; i < DEALS * REPEATS; i++) {
        UnoPosition trial = deals[i % DEALS];
        uno_playout(&trial);
        points += trial.points;
    }
    printf("%g\n", (double)(clock() - began) / CLOCKS_PER_SEC / REPEATS / (double)moves);
    return 0;
}
