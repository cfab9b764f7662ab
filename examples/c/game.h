/* Sets up Eight Crowns and sends it actions. The game itself is the `.rules` files in examples/data. */
#ifndef EIGHT_CROWNS_GAME_H
#define EIGHT_CROWNS_GAME_H

#include <keel.h>

enum { TICKS_A_YEAR = 24 * 365, SCRIPTED_ORDERS = 4 };

typedef struct Game Game;

struct Game {
    KeelKnowledge knowledge;
    KeelRuntime runtime;
    KeelWorld world;
    KeelClock clock;
    /* Sees every step: the world's notices, and each day, month and year. */
    void (*watch)(Game *game, const KeelStep *step);
};

/* An action of player 1. Its arguments are a row, and then perhaps another row or a being. */
typedef struct Order {
    uint64_t tick;
    const char *action;
    uint32_t row, other_row;
    const char *being;
} Order;

/* What player 1 does in the scripted game. */
extern const Order SCRIPT[SCRIPTED_ORDERS];

/* Ends the program if Keel has refused a call. */
void must(KeelStatus status);

void game_open(Game *game, int with_mod);
void game_submit(const Game *game, const Order *order);
void game_pull(Game *game);
void game_frame(Game *game, uint64_t nanoseconds);
void game_close(Game *game);

#endif
