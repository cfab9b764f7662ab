/* Plays five years of Eight Crowns and tells what happened. Run it from the repository's root.
 * With a file name, it saves there half way, and plays the rest in a new game loaded from that file. */
#include <inttypes.h>

#include "calls.h"
#include "game.h"

enum { YEARS = 5, FRAME_NANOSECONDS = 16666667 };

static const char *save_file;

static void tell_the_year(const Game *game, KeelDate date) {
    char text[64];
    KeelCalendar calendar = 0;
    must(keel_calendar_create_from_clock(game->clock, &calendar));
    must(keel_calendar_format(calendar, date, NULL, 0, text, sizeof text, NULL));
    must(keel_calendar_destroy(calendar));
    printf("%s: %" PRIu64 " conquests so far\n", text, game->conquests);
    for (uint32_t country = 1; country <= map_info(game->map).country_count; country++) {
        KeelTable countries = game->countries.table;
        must(keel_map_get_name(game->map, KEEL_MAP_NAME_COUNTRY, country, text, sizeof text, NULL));
        printf("  %-15s %3" PRIu32 " provinces %2" PRId64 " armies %5" PRId64 " gold\n", text,
               country_info(game->map, country).owned_count,
               get_cell(countries, game->countries.armies, country, KEEL_TYPE_I64),
               keel_fixed_floor_to_int(get_cell(countries, game->countries.gold, country, KEEL_TYPE_FIXED)));
    }
}

static void watch(Game *game, const KeelStep *step) {
    if (step->kind == KEEL_STEP_YEAR) {
        tell_the_year(game, step->date);
    } else if (step->kind == KEEL_STEP_SAVED) {
        must(keel_step_store(game->runtime, KEEL_TEXT(save_file)));
    } else if (step->kind == KEEL_STEP_FAILED) {
        char cause[1024] = "";
        keel_step_read(game->runtime, cause, sizeof cause - 1, NULL);
        fprintf(stderr, "A step failed: %s\n", cause);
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
    for (size_t index = 0; index < SCRIPTED_ORDERS; index++) {
        Order order = game_scripted_order(&game, index);
        game_submit(&game, 1, &order);
    }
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
