/* Plays a sample for a hundred years, with a save and a snapshot each month and a load and a restore each year.
 * Exits with 2 if the second half needs more of the heap than the first. Needs glibc.
 * The argument is `crowns`, `colony`, or `leak` for Eight Crowns with a planted leak. */
#include <inttypes.h>
#include <malloc.h>

#include "colony.h"

/* The game itself needs a little more or less from year to year. One small block leaked a day is many times this. */
enum { YEARS = 100, FRAME_NANOSECONDS = 16666667, TOLERATED_BYTES = 32 * 1024 };

static char file[1 << 24];
static size_t file_size, most_held;
static int64_t conquests;
static int leaking;
static void *volatile leaked;

static void watch(Game *game, const KeelStep *step) {
    CHECK(step->kind != KEEL_STEP_FAILED && step->kind != KEEL_STEP_LOG);
    if (step->kind == KEEL_STEP_MONTH) {
        const struct mallinfo2 heap = mallinfo2();
        if (heap.uordblks + heap.hblkhd > most_held) most_held = heap.uordblks + heap.hblkhd;
        OK(keel_world_snapshot(game->world, 1));
        OK(keel_world_save(game->world, NULL, 0));
    } else if (step->kind == KEEL_STEP_SAVED) {
        OK(keel_step_read(game->runtime, file, sizeof file, &file_size));
    } else if (step->kind == KEEL_STEP_DAY && leaking) {
        leaked = malloc(1);
    }
}

static void play_until(Game *game, uint64_t tick) {
    KEEL_STRUCT(KeelWorldInfo, info);
    KeelEvent events[1024];
    size_t count = 0;
    OK(keel_clock_set_limit(game->clock, tick));
    OK(keel_clock_set_speed(game->clock, 100, 1));
    do {
        game_frame(game, FRAME_NANOSECONDS);
        OK(keel_world_drain_events(game->world, events, 1024, sizeof *events, NULL, 0, &count, NULL));
        for (size_t index = 0; index < count; index++)
            conquests += events[index].kind == KEEL_EVENT_OWNER_CHANGED;
        OK(keel_world_get_info(game->world, &info));
    } while (info.hashed_tick < tick);
}

static int64_t meals(const Game *game) {
    KeelRuleValue answer;
    OK(keel_world_query(game->world, KEEL_TEXT("meals"), NULL, 0, 0, &answer, 1, NULL));
    return answer.number;
}

int main(int argument_count, char **arguments) {
    Game game = {.watch = watch};
    size_t most_in_half[2] = {0, 0};
    int64_t activity_before = 0;
    CHECK(argument_count == 2);
    const int is_colony = strcmp(arguments[1], "colony") == 0;
    leaking = strcmp(arguments[1], "leak") == 0;
    if (is_colony)
        colony_open(&game, "tests/native/small_colony");
    else
        game_open(&game, 1);
    for (uint64_t year = 1; year <= YEARS; year++) {
        play_until(&game, year * TICKS_A_YEAR);
        OK(keel_world_load_bytes(game.world, file, file_size, 0));
        OK(keel_world_restore(game.world, 1));
        game_pull(&game);
        if (most_held > most_in_half[year > YEARS / 2]) most_in_half[year > YEARS / 2] = most_held;
        if (year % 10 == 0) {
            const int64_t activity = is_colony ? meals(&game) : conquests;
            printf("Year %3" PRIu64 ": at most %zu bytes of heap, %" PRId64 " %s\n", year, most_held, activity,
                   is_colony ? "meals" : "conquests");
            fflush(stdout);
            most_held = 0;
            if (year % (YEARS / 2) != 0) continue;
            /* A half in which nothing happens would prove little. */
            CHECK(activity > activity_before);
            activity_before = activity;
        }
    }
    game_close(&game);
    if (most_in_half[1] > most_in_half[0] + TOLERATED_BYTES) {
        fprintf(stderr, "The heap grew from %zu to %zu bytes.\n", most_in_half[0], most_in_half[1]);
        return 2;
    }
    return 0;
}
