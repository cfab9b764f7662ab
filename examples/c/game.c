/* The runtime, its three subsystems, and the loop that pulls their steps. */
#include "game.h"
#include "calls.h"

enum { SEED = 1200 };

static uint32_t add_subsystem(const Game *game, const char *name, const char *needs, uint32_t steps, uint32_t event) {
    uint32_t id = 0;
    KEEL_STRUCT(KeelSubsystemOptions, options);
    options.steps = steps;
    options.dependencies = needs;
    options.dependencies_length = KEEL_NUL_TERMINATED;
    options.events = &event;
    options.event_count = event != 0;
    must(keel_subsystem_add(game->runtime, KEEL_TEXT(name), &options, &id));
    return id;
}

static void create_world(Game *game) {
    KEEL_STRUCT(KeelWorldOptions, options);
    KEEL_STRUCT(KeelClockOptions, clock);
    KEEL_STRUCT(KeelWorldInfo, info);
    options.knowledge = game->knowledge;
    options.seed = SEED;
    must(keel_calendar_create(NULL, &clock.calendar));
    must(keel_calendar_parse(clock.calendar, KEEL_TEXT("1 January 1200"), &clock.start));
    must(keel_world_create(game->runtime, KEEL_TEXT("Campaign"), &options, &clock, &game->world));
    must(keel_calendar_destroy(clock.calendar));
    must(keel_world_adopt(game->world, KEEL_TEXT("Map"), game->map));
    must(keel_world_adopt(game->world, KEEL_TEXT("Armies"), game->population));
    must(keel_world_get_info(game->world, &info));
    game->clock = info.clock;
}

void game_open(Game *game, int with_mod) {
    setup_parts(game, with_mod);
    setup_start(game);
    must(keel_runtime_create(&game->runtime));
    game->subsystems.economy = add_subsystem(game, "Economy", "", KEEL_WANT_MONTH | KEEL_WANT_COMMAND, 0);
    game->subsystems.war = add_subsystem(game, "War", "Economy", KEEL_WANT_DAY | KEEL_WANT_COMMAND, 0);
    game->subsystems.chronicle = add_subsystem(
        game, "Chronicle", "War", KEEL_WANT_YEAR | KEEL_WANT_HASH | KEEL_WANT_SAVE, KEEL_EVENT_OWNER_CHANGED);
    must(keel_runtime_start(game->runtime));
    create_world(game);
    game_pull(game);
}

static void run_command(const Game *game, const KeelStep *step) {
    uint32_t arguments[2];
    if (step->size != sizeof arguments || step->subject == 0) return;
    must(keel_step_read(game->runtime, arguments, sizeof arguments, NULL));
    if (step->subsystem == game->subsystems.economy) economy_command(game, step->id, step->subject, arguments);
    if (step->subsystem == game->subsystems.war) war_command(game, step->id, step->subject, arguments);
}

static void run_chronicle(Game *game, const KeelStep *step) {
    if (step->kind == KEEL_STEP_EVENT) {
        game->conquests++;
    } else if (step->kind == KEEL_STEP_HASH || step->kind == KEEL_STEP_SAVE) {
        must(keel_step_write(game->runtime, &game->conquests, sizeof game->conquests));
    } else if (step->kind == KEEL_STEP_LOAD) {
        game->conquests = 0;
        must(keel_step_read(game->runtime, &game->conquests, sizeof game->conquests, NULL));
    }
}

void game_pull(Game *game) {
    KEEL_STRUCT(KeelStep, step);
    for (;;) {
        must(keel_runtime_next(game->runtime, &step));
        if (step.kind == KEEL_STEP_NONE) return;
        if (step.kind == KEEL_STEP_COMMAND) run_command(game, &step);
        if (step.kind == KEEL_STEP_MONTH && step.subsystem == game->subsystems.economy) economy_month(game);
        if (step.kind == KEEL_STEP_DAY && step.subsystem == game->subsystems.war) war_day(game);
        if (step.subsystem == game->subsystems.chronicle) run_chronicle(game, &step);
        if (game->watch != NULL) game->watch(game, &step);
    }
}

/* The game has no use for the other five phases, so it does not open them. */
void game_frame(Game *game, uint64_t nanoseconds) {
    must(keel_runtime_begin_phase(game->runtime, KEEL_STEP_ON_UPDATE, nanoseconds));
    game_pull(game);
}

void game_close(Game *game) {
    must(keel_runtime_stop(game->runtime));
    game_pull(game);
    must(keel_runtime_destroy(game->runtime));
    must(keel_knowledge_destroy(game->knowledge));
}

void game_submit(const Game *game, uint32_t player, const Order *order) {
    KEEL_STRUCT(KeelCommand, command);
    command.kind = order->kind;
    command.tick = order->tick;
    command.player = player;
    must(keel_world_submit(game->world, &command, order->arguments, sizeof order->arguments, NULL));
}

Order game_scripted_order(const Game *game, size_t index) {
    enum { ALDMARK = 1, BRENNIA = 2, FIRST_ARMY_OF_BRENNIA = 3 };
    const Order orders[SCRIPTED_ORDERS] = {
        {1, CLAIM_COUNTRY, {BRENNIA, 0}},
        {500, MOVE_ARMY, {FIRST_ARMY_OF_BRENNIA, country_info(game->map, ALDMARK).capital}},
        {5000, DEVELOP_PROVINCE, {country_info(game->map, BRENNIA).capital, 0}},
    };
    return orders[index];
}
