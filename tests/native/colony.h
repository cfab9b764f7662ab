/* Sets up the colony sample, with its seasons, for the frame loop of examples/c. */
#ifndef KEEL_TESTS_COLONY_H
#define KEEL_TESTS_COLONY_H

#include "../../examples/c/game.h"
#include "check.h"

/* `extra_source` may be NULL. */
static inline void colony_open(Game *game, const char *extra_source) {
    KeelPipeline pipeline = 0;
    uint32_t watcher = 0;
    KEEL_STRUCT(KeelSubsystemOptions, watcher_options);
    KEEL_STRUCT(KeelWorldOptions, options);
    KEEL_STRUCT(KeelWorldInfo, info);
    OK(keel_pipeline_create(NULL, &pipeline));
    OK(keel_pipeline_add_path(pipeline, KEEL_TEXT("examples/colony/data")));
    OK(keel_pipeline_add_path(pipeline, KEEL_TEXT("examples/colony/seasons")));
    if (extra_source) OK(keel_pipeline_add_path(pipeline, KEEL_TEXT(extra_source)));
    OK(keel_pipeline_build(pipeline, 0, &game->knowledge));
    OK(keel_pipeline_destroy(pipeline));

    watcher_options.steps = KEEL_WANT_DAY | KEEL_WANT_MONTH;
    OK(keel_runtime_create(&game->runtime));
    OK(keel_subsystem_add(game->runtime, KEEL_TEXT("Watcher"), &watcher_options, &watcher));
    OK(keel_runtime_start(game->runtime));
    options.knowledge = game->knowledge;
    OK(keel_world_create(game->runtime, KEEL_TEXT("Colony"), &options, NULL, &game->world));
    OK(keel_world_get_info(game->world, &info));
    game->clock = info.clock;
    game_pull(game);
}

#endif
