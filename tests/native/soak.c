/* Plays the sample game for a hundred years, with a save and a snapshot each month and a load and a restore each year.
 * Exits with 2 if the second half needs more of the heap than the first. Any argument plants a leak. Needs glibc. */
#include <inttypes.h>
#include <malloc.h>

#include "../../examples/c/game.h"
#include "check.h"

/* The game itself needs a little more or less from year to year. One small block leaked a day is many times this. */
enum { YEARS = 100, FRAME_NANOSECONDS = 16666667, TOLERATED_BYTES = 32 * 1024 };

static char file[1 << 20];
static size_t file_size, most_held;
static uint64_t conquests;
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

int main(int argument_count, char **arguments) {
    Game game = {.watch = watch};
    size_t most_in_half[2] = {0, 0};
    uint64_t conquests_before = 0;
    (void)arguments;
    leaking = argument_count > 1;
    game_open(&game, 1);
    for (uint64_t year = 1; year <= YEARS; year++) {
        play_until(&game, year * TICKS_A_YEAR);
        OK(keel_world_load_bytes(game.world, file, file_size, 0));
        OK(keel_world_restore(game.world, 1));
        game_pull(&game);
        if (most_held > most_in_half[year > YEARS / 2]) most_in_half[year > YEARS / 2] = most_held;
        if (year % 10 == 0) {
            printf("Year %3" PRIu64 ": at most %zu bytes of heap, %" PRIu64 " conquests\n", year, most_held, conquests);
            /* A game at peace would prove little. */
            CHECK(conquests > conquests_before);
            conquests_before = conquests;
            most_held = 0;
        }
    }
    game_close(&game);
    if (most_in_half[1] > most_in_half[0] + TOLERATED_BYTES) {
        fprintf(stderr, "The heap grew from %zu to %zu bytes.\n", most_in_half[0], most_in_half[1]);
        return 2;
    }
    return 0;
}
