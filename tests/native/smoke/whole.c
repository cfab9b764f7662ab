/* Saves, loads and rollbacks from C: each happens whole or not at all, and says how it went. */
#include "../check.h"

#define SAVE_PATH "keel-whole-test.keelsave"
#define OLD_REPLAY "tests/native/smoke/corrected.keelreplay"

typedef struct Game {
    KeelRuntime runtime;
    KeelWorld world;
    KeelTable armies;
    uint32_t men, plague;
    int64_t gold;
    /* Ways to behave. */
    int fails_to_save, only_asks_the_size, hashes_nothing, lays_siege, loses_the_file;
    /* What the host was told. */
    KeelStep notice;
    char sentence[512];
    int failures, rewinds, plague_ticks;
    char file[8192];
    size_t file_size;
} Game;

static void lay_siege(const Game *game) {
    KeelTable siege;
    if (keel_world_find_part(game->world, KEEL_TEXT("Siege"), &siege) != KEEL_OK) {
        OK(keel_table_create(&siege));
        OK(keel_world_adopt(game->world, KEEL_TEXT("Siege"), siege));
    }
    OK(keel_table_add_rows(siege, 1, NULL));
}

static void muster(Game *game) {
    int32_t men = 25;
    const KeelArray values = keel_array(KEEL_TYPE_I32, &men, 1);
    OK(keel_table_create(&game->armies));
    OK(keel_table_add_column(game->armies, KEEL_TEXT("Men"), KEEL_COLUMN_INT32, &game->men));
    OK(keel_table_add_rows(game->armies, 1, NULL));
    OK(keel_table_write(game->armies, game->men, KEEL_ALL_ROWS, &values));
    OK(keel_world_adopt(game->world, KEEL_TEXT("Armies"), game->armies));
}

static void recruit(const Game *game, const char *factor) {
    KEEL_STRUCT(KeelOperand, left);
    KEEL_STRUCT(KeelOperand, right);
    left.kind = KEEL_OPERAND_COLUMN;
    left.value = game->men;
    right.kind = KEEL_OPERAND_FIXED;
    OK(keel_fixed_parse(factor, strlen(factor), &right.value));
    OK(keel_table_compute(game->armies, game->men, KEEL_OPERATION_MULTIPLY, &left, &right));
}

static void hear(Game *game, const KeelStep *step) {
    game->notice = *step;
    game->rewinds += step->kind == KEEL_STEP_RESTORED && step->id == 0;
    if (step->kind == KEEL_STEP_FAILED) {
        game->failures++;
        memset(game->sentence, 0, sizeof game->sentence);
        OK(keel_step_read(game->runtime, game->sentence, sizeof game->sentence - 1, NULL));
    } else if (step->kind == KEEL_STEP_SAVED || step->kind == KEEL_STEP_RECORDED) {
        OK(keel_step_read(game->runtime, game->file, sizeof game->file, &game->file_size));
        if (game->loses_the_file) GIVES(KEEL_ERROR_IO, keel_step_store(game->runtime, KEEL_TEXT("no/such/folder")));
    }
}

static void run(Game *game, const KeelStep *step) {
    KEEL_STRUCT(KeelSubsystemOptions, plague);
    size_t size;
    switch (step->kind) {
    case KEEL_STEP_COMMAND:
        plague.steps = KEEL_WANT_HOUR;
        OK(keel_subsystem_add(game->runtime, KEEL_TEXT("Plague"), &plague, &game->plague));
        break;
    case KEEL_STEP_HOUR: game->plague_ticks++; break;
    case KEEL_STEP_TICK:
        game->gold++;
        if (game->lays_siege && step->tick >= 5) lay_siege(game);
        if (game->armies) recruit(game, step->tick == 3 ? "1.2" : "2");
        break;
    case KEEL_STEP_HASH: OK(keel_step_write(game->runtime, &game->gold, game->hashes_nothing ? 0 : 8)); break;
    case KEEL_STEP_SAVE:
        OK(game->fails_to_save ? keel_step_fail(game->runtime, KEEL_TEXT("busy"))
                               : keel_step_write(game->runtime, &game->gold, sizeof game->gold));
        break;
    case KEEL_STEP_LOAD:
        if (game->only_asks_the_size) GIVES(KEEL_ERROR_BUFFER_TOO_SMALL, keel_step_read(game->runtime, NULL, 0, &size));
        if (!game->only_asks_the_size) OK(keel_step_read(game->runtime, &game->gold, sizeof game->gold, NULL));
        break;
    default: break;
    }
}

/* Checks a call that requests something, pulls its steps, and gives the kind of the last notice. */
static uint32_t serve(Game *game, KeelStatus requested) {
    KEEL_STRUCT(KeelStep, step);
    OK(requested);
    while (keel_runtime_next(game->runtime, &step) == KEEL_OK && step.kind != KEEL_STEP_NONE)
        (step.kind >= KEEL_STEP_FAILED ? hear : run)(game, &step);
    return game->notice.kind;
}

static void start(Game *game, const char *data) {
    KEEL_STRUCT(KeelSubsystemOptions, economy);
    KEEL_STRUCT(KeelWorldOptions, options);
    KeelPipeline pipeline;
    uint32_t id;
    memset(game, 0, sizeof *game);
    OK(keel_pipeline_create(NULL, &pipeline));
    OK(keel_pipeline_add_bytes(pipeline, KEEL_TEXT("base"), KEEL_TEXT("units.json"), data, strlen(data)));
    OK(keel_pipeline_build(pipeline, 0, &options.knowledge));
    economy.steps = KEEL_WANT_COMMAND | KEEL_WANT_TICK | KEEL_WANT_HASH | KEEL_WANT_SAVE;
    OK(keel_runtime_create(&game->runtime));
    OK(keel_subsystem_add(game->runtime, KEEL_TEXT("Economy"), &economy, &id));
    OK(keel_runtime_start(game->runtime));
    serve(game, keel_world_create(game->runtime, KEEL_TEXT("Campaign"), &options, NULL, &game->world));
    OK(keel_pipeline_destroy(pipeline));
    OK(keel_knowledge_destroy(options.knowledge));
}

static uint32_t ticks(Game *game, uint64_t count) { return serve(game, keel_world_begin_ticks(game->world, count)); }

static uint32_t load(Game *game, const Game *from) {
    return serve(game, keel_world_load_bytes(game->world, from->file, from->file_size, 0));
}

static KeelWorldInfo info_of(const Game *game) {
    KEEL_STRUCT(KeelWorldInfo, info);
    OK(keel_world_get_info(game->world, &info));
    return info;
}

static int saved_events(const Game *game) {
    KeelEvent event;
    size_t count;
    int saved = 0;
    while (keel_world_drain_events(game->world, &event, 1, sizeof event, NULL, 0, &count, NULL) == KEEL_OK && count > 0)
        saved += event.kind == KEEL_EVENT_GAME_SAVED;
    return saved;
}

static void a_save_ends_in_one_notice_with_its_id(Game *game, Game *other) {
    uint64_t request;
    OK(keel_world_save_path(game->world, KEEL_TEXT("no/such/folder"), 0, NULL, 0));
    OK(keel_last_request(&request));
    CHECK(serve(game, KEEL_OK) == KEEL_STEP_FAILED && game->notice.request == request && game->file_size == 0);
    CHECK(game->notice.id == KEEL_STEP_SAVED && game->notice.status == KEEL_ERROR_IO);
    game->loses_the_file = 1;
    CHECK(serve(game, keel_world_save(game->world, NULL, 0)) == KEEL_STEP_SAVED && saved_events(game) == 0);
    game->loses_the_file = 0;
    ticks(game, 3);
    CHECK(serve(game, keel_world_save_path(game->world, KEEL_TEXT(SAVE_PATH), 0, NULL, 0)) == KEEL_STEP_SAVED);
    CHECK(game->notice.request == request + 2 && game->notice.flags == KEEL_STEP_FLAG_WRITTEN);
    CHECK(saved_events(game) == 1);
    CHECK(serve(other, keel_world_load_path(other->world, KEEL_TEXT(SAVE_PATH), 0)) == KEEL_STEP_LOADED);
    CHECK(other->gold == 3 && remove(SAVE_PATH) == 0);
}

static void a_load_needs_its_backup_and_a_failed_restore_stops_the_world(Game *game, Game *other) {
    serve(other, keel_world_save(other->world, NULL, 0));
    serve(game, keel_world_snapshot(game->world, 1));
    ticks(game, 5);
    game->fails_to_save = 1;
    CHECK(load(game, other) == KEEL_STEP_FAILED && strstr(game->sentence, "no backup") && game->gold == 5);
    game->only_asks_the_size = 1;
    CHECK(serve(game, keel_world_restore(game->world, 1)) == KEEL_STEP_FAILED && strstr(game->sentence, "unread"));
    CHECK(info_of(game).torn && ticks(game, 1) == KEEL_STEP_FAILED && game->gold == 5);
    game->only_asks_the_size = 0;
    CHECK(load(game, other) == KEEL_STEP_LOADED && !info_of(game).torn && game->gold == 0);
}

static void a_part_that_a_tick_adopted_comes_and_goes_with_the_state(Game *game, Game *other) {
    KeelTable siege;
    uint64_t hash;
    game->lays_siege = other->lays_siege = 1;
    serve(game, keel_world_snapshot(game->world, 1));
    ticks(game, 7);
    serve(game, keel_world_save(game->world, NULL, 0));
    ticks(game, 3);
    hash = info_of(game).hash;
    OK(keel_world_find_part(game->world, KEEL_TEXT("Siege"), &siege));
    serve(game, keel_world_restore(game->world, 1));
    GIVES(KEEL_ERROR_STALE_HANDLE, keel_table_add_rows(siege, 1, NULL));
    CHECK(ticks(game, 10) == KEEL_STEP_TICK_ENDED && info_of(game).hash == hash);
    CHECK(load(other, game) == KEEL_STEP_LOADED && ticks(other, 3) && info_of(other).hash == hash);
}

static void a_pause_does_not_bring_a_new_subsystem_forward(Game *game, Game *other) {
    OK(keel_world_submit(game->world, NULL, NULL, 0, NULL));
    OK(keel_world_submit(other->world, NULL, NULL, 0, NULL));
    serve(game, keel_world_apply_commands(game->world));
    CHECK(ticks(game, 3) == ticks(other, 3) && game->plague_ticks == 2 && other->plague_ticks == 2);
}

static void the_self_test_tells_of_rewinds_writes_and_unhashed_state(Game *game, Game *other) {
    OK(keel_world_set_self_test(game->world, 1));
    CHECK(ticks(game, 2) == KEEL_STEP_TICK_ENDED && game->rewinds == 2);
    game->gold++;
    CHECK(ticks(game, 1) == KEEL_STEP_FAILED && strstr(game->sentence, "between ticks 2 and 3"));
    OK(keel_world_set_self_test(other->world, 1));
    other->hashes_nothing = 1;
    ticks(other, 3);
    CHECK(other->failures == 1 && strstr(other->sentence, "`Economy` saves state that it does not hash"));
}

static void a_patched_game_tells_what_changed_and_refuses_the_replay(Game *game, Game *other) {
    KeelTable ports;
    char text[256];
    OK(keel_runtime_destroy(other->runtime));
    start(other, "{\"Pike\": {\"$Unit\": {\"Men\": 2}}}");
    OK(keel_table_create(&ports));
    OK(keel_world_adopt(other->world, KEEL_TEXT("Ports"), ports));
    serve(game, keel_world_record(game->world, NULL, 0));
    CHECK(serve(game, keel_world_save_recording(game->world, KEEL_TEXT(SAVE_PATH))) == KEEL_STEP_RECORDED);
    OK(keel_world_list_additions(other->world, game->file, game->file_size, text, sizeof text, NULL));
    CHECK(strcmp(text, "table `Ports`\n") == 0);
    OK(keel_world_list_data_changes(other->world, game->file, game->file_size, text, sizeof text, NULL));
    CHECK(strcmp(text, "mod `base` has changed\n") == 0);
    GIVES(KEEL_ERROR_MISSING_CONTENT, keel_world_load_path(other->world, KEEL_TEXT(SAVE_PATH), KEEL_LOAD_REPLAY));
    CHECK(remove(SAVE_PATH) == 0);
}

/* The replay was recorded by 0.1, in which 100 times 1.2 was 119. Tick 3 has that product, and the others exact ones.
 */
static void a_replay_of_0_1_stops_at_a_corrected_result(Game *game, Game *other) {
    (void)other;
    muster(game);
    CHECK(serve(game, keel_world_load_path(game->world, KEEL_TEXT(OLD_REPLAY), KEEL_LOAD_REPLAY)) == KEEL_STEP_LOADED);
    CHECK(ticks(game, 5) == KEEL_STEP_FAILED && game->notice.status == KEEL_ERROR_DESYNC && game->gold == 3);
    CHECK(strstr(game->sentence, "tick 3 differs from the replay, first in the table `Armies`") != NULL);
    CHECK(strstr(game->sentence, "since been corrected") && info_of(game).first_desync == 3);
}

int main(void) {
    static Game games[2];
    void (*const tests[])(Game *, Game *) = {
        a_save_ends_in_one_notice_with_its_id,
        a_load_needs_its_backup_and_a_failed_restore_stops_the_world,
        a_part_that_a_tick_adopted_comes_and_goes_with_the_state,
        a_pause_does_not_bring_a_new_subsystem_forward,
        the_self_test_tells_of_rewinds_writes_and_unhashed_state,
        a_patched_game_tells_what_changed_and_refuses_the_replay,
        a_replay_of_0_1_stops_at_a_corrected_result,
    };
    for (size_t test = 0; test < sizeof tests / sizeof *tests; test++) {
        for (int game = 0; game < 2; game++)
            start(&games[game], "{\"Pike\": {\"$Unit\": {\"Men\": 1}}}");
        tests[test](&games[0], &games[1]);
        for (int game = 0; game < 2; game++)
            OK(keel_runtime_destroy(games[game].runtime));
    }
    return 0;
}
