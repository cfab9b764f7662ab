/* Plays five days of the colony, and prints the final hash. */
#include <inttypes.h>

#include "colony.h"

enum { LAST_TICK = 120, SECOND = 1000000000 };

static void watch(Game *game, const KeelStep *step) {
    (void)game;
    CHECK(step->kind != KEEL_STEP_FAILED && step->kind != KEEL_STEP_LOG);
}

int main(void) {
    Game game = {.watch = watch};
    KEEL_STRUCT(KeelWorldInfo, info);
    KeelRuleValue meals;
    colony_open(&game, NULL);
    OK(keel_clock_set_limit(game.clock, LAST_TICK));
    while (info.hashed_tick < LAST_TICK) {
        game_frame(&game, SECOND);
        OK(keel_world_get_info(game.world, &info));
    }
    OK(keel_world_query(game.world, KEEL_TEXT("meals"), NULL, 0, 0, &meals, 1, NULL));
    CHECK(meals.number > 0);
    printf("Final hash: %016" PRIx64 "\n", info.hash);
    game_close(&game);
    return 0;
}
