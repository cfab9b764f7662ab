/* However the sample game is paced, threaded, paused, saved or replayed, it reaches one hash. */
#include <inttypes.h>

#include "../../examples/c/game.h"
#include "check.h"

enum { LAST_TICK = TICKS_A_YEAR, FIRST_OF_FEBRUARY = 31 * 24, SECOND = 1000000000 };

/* How the game is played. A frame of zero nanoseconds stands for random frame times. */
typedef struct Pace {
    uint64_t frame;
    uint32_t speed_numerator, speed_denominator, threads;
} Pace;

static const Pace BRISK = {SECOND / 60, 50, 1, 0};

static KeelRandom dice = {.struct_size = sizeof dice};
static char *file, failure[1024];
static size_t file_size;
static KeelStatus failure_status;
static uint64_t failure_tick;
/* State that a careless game keeps outside the world. */
static int64_t unsaved;
static int planting;

static uint64_t roll(int64_t low, int64_t high) {
    int64_t value = 0;
    OK(keel_random_between(&dice, low, high, &value));
    return (uint64_t)value;
}

static void watch(Game *game, const KeelStep *step) {
    if (step->kind == KEEL_STEP_SAVED || step->kind == KEEL_STEP_RECORDED) {
        free(file);
        file_size = step->size;
        file = malloc(file_size);
        OK(keel_step_read(game->runtime, file, file_size, NULL));
    } else if (step->kind == KEEL_STEP_FAILED && failure_status == KEEL_OK) {
        failure_status = step->status;
        failure_tick = step->tick;
        OK(keel_step_read(game->runtime, failure, sizeof failure - 1, NULL));
    } else if (planting && step->kind == KEEL_STEP_MONTH) {
        const KeelArgument amount = keel_argument("amount", KEEL_RULE_INT, ++unsaved);
        OK(keel_world_execute(game->world, KEEL_TEXT("countries[5].gold = amount"), &amount, 1, sizeof amount));
    }
}

static void open_game(Game *game, int with_mod) {
    *game = (Game){.watch = watch};
    game_open(game, with_mod);
}

static void give_orders(const Game *game) {
    for (size_t index = 0; index < SCRIPTED_ORDERS; index++)
        game_submit(game, &SCRIPT[index]);
}

static KeelWorldInfo world_info(const Game *game) {
    KEEL_STRUCT(KeelWorldInfo, info);
    OK(keel_world_get_info(game->world, &info));
    return info;
}

static uint64_t play(Game *game, Pace pace, uint64_t tick) {
    OK(keel_threads_set_limit(pace.threads));
    OK(keel_clock_set_speed(game->clock, pace.speed_numerator, pace.speed_denominator));
    OK(keel_clock_set_limit(game->clock, tick));
    OK(keel_clock_set_paused(game->clock, 0));
    while (world_info(game).hashed_tick < tick && failure_status == KEEL_OK) {
        game_frame(game, pace.frame != 0 ? pace.frame : roll(0, SECOND / 4));
    }
    return world_info(game).hash;
}

static uint64_t finish(Game *game, Pace pace) {
    uint64_t hash = play(game, pace, LAST_TICK);
    if (failure_status != KEEL_OK) fprintf(stderr, "%s\n", failure);
    CHECK(failure_status == KEEL_OK);
    game_close(game);
    return hash;
}

static uint64_t paced(Pace pace, int with_mod, int with_orders) {
    Game game;
    open_game(&game, with_mod);
    if (with_orders) give_orders(&game);
    return finish(&game, pace);
}

static uint64_t with_orders_given_while_paused(void) {
    Game game;
    open_game(&game, 1);
    OK(keel_world_record(game.world, NULL, 0));
    for (size_t index = 0; index < SCRIPTED_ORDERS; index++) {
        Order order = SCRIPT[index];
        play(&game, BRISK, order.tick - 1);
        OK(keel_clock_set_paused(game.clock, 1));
        order.tick = 0;
        game_submit(&game, &order);
        OK(keel_world_apply_commands(game.world));
        game_frame(&game, SECOND);
        CHECK(world_info(&game).waiting_commands == 0);
    }
    play(&game, BRISK, LAST_TICK);
    OK(keel_world_end_replay(game.world));
    return finish(&game, BRISK);
}

static uint64_t from_the_file(uint32_t flags) {
    Game game;
    open_game(&game, 1);
    OK(keel_world_load_bytes(game.world, file, file_size, flags));
    game_pull(&game);
    return finish(&game, BRISK);
}

static uint64_t across_a_save(uint64_t tick) {
    Game game;
    open_game(&game, 1);
    give_orders(&game);
    play(&game, BRISK, tick);
    OK(keel_world_save(game.world, NULL, 0));
    game_close(&game);
    return from_the_file(0);
}

static uint64_t under_the_self_test(void) {
    Game game;
    open_game(&game, 1);
    give_orders(&game);
    OK(keel_world_set_self_test(game.world, 1));
    return finish(&game, BRISK);
}

static void a_planted_desync_is_caught_and_located(void) {
    Game game;
    open_game(&game, 1);
    planting = 1;
    OK(keel_world_set_self_test(game.world, 1));
    play(&game, BRISK, LAST_TICK);
    printf("The planted desync: %s\n", failure);
    CHECK(failure_status == KEEL_ERROR_DESYNC && failure_tick == FIRST_OF_FEBRUARY);
    CHECK(strstr(failure, "country") != NULL && strstr(failure, "gold") != NULL);
    game_close(&game);
}

int main(void) {
    const Pace paces[] = {{SECOND / 30, 1, 1, 1}, {SECOND / 60, 1, 3, 2}, {SECOND / 144, 7, 2, 5}, {0, 1000, 1, 0}};
    const uint64_t hash = paced(BRISK, 1, 1);
    OK(keel_random_seed(&dice, 5));
    for (size_t index = 0; index < sizeof paces / sizeof *paces; index++)
        CHECK(paced(paces[index], 1, 1) == hash);
    for (int round = 0; round < 4; round++)
        CHECK(across_a_save(roll(1, LAST_TICK - 1)) == hash);
    CHECK(with_orders_given_while_paused() == hash);
    CHECK(from_the_file(KEEL_LOAD_REPLAY) == hash);
    CHECK(under_the_self_test() == hash);
    CHECK(paced(BRISK, 0, 1) != hash);
    CHECK(paced(BRISK, 1, 0) != hash);
    a_planted_desync_is_caught_and_located();
    free(file);
    return 0;
}
