/* Plays three years of Eight Crowns and tells what happened. Run it from the repository's root.
 * With a file name, it saves there half way, and plays the rest in a new game loaded from that file. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "game.h"

enum { YEARS = 3, FRAME_NANOSECONDS = 16666667 };

static const char *save_file;

/* Any formula of the rules can be asked. Its answer is a flat array: here a list, and then its texts. */
static void tell_the_year(const Game *game) {
    KeelRuleValue answer[256];
    must(keel_world_query(game->world, KEEL_TEXT("now.year"), NULL, 0, 0, answer, 256, NULL));
    printf("Year %" PRId64 "\n", answer->number);
    must(keel_world_query(game->world, KEEL_TEXT("each(c in countries: c.summary)"), NULL, 0, 0, answer, 256, NULL));
    for (size_t index = 0; index < answer->count; index++)
        printf("  %s\n", keel_rule_value_text(keel_rule_value_item(answer, index)));
}

static void watch(Game *game, const KeelStep *step) {
    if (step->kind == KEEL_STEP_YEAR) {
        tell_the_year(game);
    } else if (step->kind == KEEL_STEP_SAVED) {
        must(keel_step_store(game->runtime, KEEL_TEXT(save_file)));
    } else if (step->kind == KEEL_STEP_FAILED || step->kind == KEEL_STEP_LOG) {
        char cause[1024] = "";
        keel_step_read(game->runtime, cause, sizeof cause - 1, NULL);
        fprintf(stderr, "%s\n", cause);
        exit(1);
    }
}

/* Runs frames at a hundred game days a second, and returns the hash at the end of the tick. */
static uint64_t play_until(Game *game, uint64_t tick) {
    KEEL_STRUCT(KeelWorldInfo, info);
    must(keel_clock_set_limit(game->clock, tick));
    must(keel_clock_set_speed(game->clock, 100, 1));
    do {
        game_frame(game, FRAME_NANOSECONDS);
        must(keel_world_get_info(game->world, &info));
    } while (info.hashed_tick < tick);
    return info.hash;
}

int main(int argument_count, char **arguments) {
    const uint64_t last_tick = (uint64_t)YEARS * TICKS_A_YEAR;
    Game game = {.watch = watch};
    game_open(&game, 1);
    for (size_t index = 0; index < SCRIPTED_ORDERS; index++)
        game_submit(&game, &SCRIPT[index]);
    if (argument_count > 1) {
        save_file = arguments[1];
        play_until(&game, last_tick / 2);
        must(keel_world_save(game.world, NULL, 0));
        game_pull(&game);
        game_close(&game);

        game_open(&game, 1);
        must(keel_world_load_path(game.world, KEEL_TEXT(save_file), 0));
        game_pull(&game);
        printf("Saved to %s, and loaded it into a new game.\n", save_file);
    }
    printf("Final hash: %016" PRIx64 "\n", play_until(&game, last_tick));
    game_close(&game);
    return 0;
}
