/* Finishes the sample game from a save, which another platform may have written, and prints the final hash. */
#include <inttypes.h>

#include "../../examples/c/game.h"
#include "check.h"

enum { LAST_TICK = 3 * TICKS_A_YEAR, SECOND = 1000000000 };

static void watch(Game *game, const KeelStep *step) {
    (void)game;
    CHECK(step->kind != KEEL_STEP_FAILED);
}

int main(int argument_count, char **arguments) {
    Game game = {.watch = watch};
    KEEL_STRUCT(KeelWorldInfo, info);
    CHECK(argument_count == 2);
    game_open(&game, 1);
    OK(keel_world_load_path(game.world, KEEL_TEXT(arguments[1]), 0));
    game_pull(&game);
    OK(keel_clock_set_limit(game.clock, LAST_TICK));
    while (info.hashed_tick < LAST_TICK) {
        game_frame(&game, SECOND);
        OK(keel_world_get_info(game.world, &info));
    }
    printf("Final hash: %016" PRIx64 "\n", info.hash);
    game_close(&game);
    return 0;
}
