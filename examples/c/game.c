#include "game.h"

#include <stdio.h>
#include <stdlib.h>

enum { SEED = 1200 };

/* Brennia builds a market in its capital, declares war on Eskeld, and sends an army over the border. */
const Order SCRIPT[SCRIPTED_ORDERS] = {
    {1, "Claim", 2, 0, NULL},
    {500, "Build", 626, 0, "Market"},
    {5000, "DeclareWar", 5, 0, NULL},
    {5001, "March", 3, 576, NULL},
};

void must(KeelStatus status) {
    if (status != KEEL_OK) {
        char cause[1024] = "";
        keel_last_error(cause, sizeof cause, NULL);
        fprintf(stderr, "Keel refused with status %d: %s\n", status, cause);
        exit(1);
    }
}

static KeelKnowledge load_knowledge(int with_mod) {
    KeelPipeline pipeline = 0;
    KeelKnowledge knowledge = 0;
    must(keel_pipeline_create(NULL, &pipeline));
    must(keel_pipeline_add_path(pipeline, KEEL_TEXT("examples/data")));
    if (with_mod) must(keel_pipeline_add_path(pipeline, KEEL_TEXT("examples/mods/horse-lords")));
    must(keel_pipeline_build(pipeline, 0, &knowledge));
    must(keel_pipeline_destroy(pipeline));
    return knowledge;
}

void game_open(Game *game, int with_mod) {
    KeelMap map = 0;
    uint32_t watcher = 0;
    KEEL_STRUCT(KeelSubsystemOptions, watcher_options);
    KEEL_STRUCT(KeelMapOptions, map_options);
    KEEL_STRUCT(KeelWorldOptions, options);
    KEEL_STRUCT(KeelWorldInfo, info);
    game->knowledge = map_options.knowledge = options.knowledge = load_knowledge(with_mod);
    options.seed = SEED;
    must(keel_map_load_path(KEEL_TEXT("examples/map"), &map_options, 0, &map));

    /* A subsystem runs beside the rules. This one has no state, and only gives `watch` the calendar's steps. */
    watcher_options.steps = KEEL_WANT_DAY | KEEL_WANT_MONTH | KEEL_WANT_YEAR;
    must(keel_runtime_create(&game->runtime));
    must(keel_subsystem_add(game->runtime, KEEL_TEXT("Watcher"), &watcher_options, &watcher));
    must(keel_runtime_start(game->runtime));

    must(keel_world_create(game->runtime, KEEL_TEXT("Campaign"), &options, NULL, &game->world));
    must(keel_world_adopt(game->world, KEEL_TEXT("Map"), map));
    must(keel_world_get_info(game->world, &info));
    game->clock = info.clock;
    game_pull(game);
}

void game_submit(const Game *game, const Order *order) {
    const KeelArgument arguments[] = {
        keel_argument(NULL, KEEL_RULE_ROW, order->row),
        order->being ? keel_text_argument(NULL, order->being) : keel_argument(NULL, KEEL_RULE_ROW, order->other_row),
    };
    const size_t count = order->being || order->other_row ? 2 : 1;
    KEEL_STRUCT(KeelCommand, stamp);
    stamp.tick = order->tick;
    stamp.player = 1;
    must(keel_world_submit_action(game->world, &stamp, KEEL_TEXT(order->action), arguments, count, sizeof *arguments,
                                  NULL));
}

void game_pull(Game *game) {
    KEEL_STRUCT(KeelStep, step);
    for (;;) {
        must(keel_runtime_next(game->runtime, &step));
        if (step.kind == KEEL_STEP_NONE) return;
        game->watch(game, &step);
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
