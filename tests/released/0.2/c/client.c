/* A game as release 0.2 would build it. It opens that release's files, and prints what `client.txt` holds.
 * With the second argument `store` it first writes the baked file, the save and the replay. */
#include "keel.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) require((call) == KEEL_OK, #call)
#define CHECK(claim) require((claim), #claim)

enum { GUARDS = 40, PROVINCES = 12, SAVED_TICK = 30, LAST_TICK = 100, EVENT_RAID = KEEL_EVENT_FIRST_OF_GAME };

typedef struct Game {
    KeelRuntime runtime;
    KeelWorld world;
    KeelMap map;
    KeelPopulation guards;
    KeelTable armies, agents, provinces;
    uint32_t men, loot, gold, unit, home, range, fear, tax, noise, profile;
    /* The subsystem's own bytes. */
    int64_t raids;
    /* Where the next save or replay goes. */
    const char *file;
    int replay_ended;
} Game;

static void require(int holds, const char *claim) {
    char cause[1024] = "";
    if (holds) return;
    keel_last_error(cause, sizeof cause, NULL);
    fprintf(stderr, "%s fails; the last refusal was: %s\n", claim, cause);
    exit(1);
}

static KeelWorldInfo world_info(const Game *game) {
    KEEL_STRUCT(KeelWorldInfo, info);
    OK(keel_world_get_info(game->world, &info));
    return info;
}

static uint32_t being(KeelKnowledge knowledge, const char *name) {
    uint32_t id = 0;
    OK(keel_knowledge_find_being(knowledge, KEEL_TEXT(name), &id));
    return id;
}

static uint32_t add_column(KeelTable table, const char *name, uint32_t type) {
    uint32_t id = 0;
    OK(keel_table_add_column(table, KEEL_TEXT(name), type, &id));
    return id;
}

static uint32_t roll(const Game *game, uint32_t low, uint32_t high) {
    int64_t value = 0;
    OK(keel_world_draw_random(game->world, low, high, &value, 1));
    return (uint32_t)value;
}

static void set_cell(KeelTable table, uint32_t column, uint32_t row, int64_t value) {
    const KeelArray cell = keel_array(KEEL_TYPE_I64, &value, 1);
    OK(keel_table_write(table, column, &row, 1, &cell));
}

static void emit_raid(const Game *game, uint32_t province) {
    KEEL_STRUCT(KeelEvent, raid);
    raid.kind = EVENT_RAID;
    raid.subject = province;
    OK(keel_world_emit(game->world, &raid, "fire", 4));
}

static void step_guards(const Game *game) {
    int64_t draws[GUARDS];
    const KeelArray values = keel_array(KEEL_TYPE_I64, draws, GUARDS);
    const uint32_t listener = roll(game, 1, GUARDS);
    OK(keel_world_draw_random(game->world, 0, 40, draws, GUARDS));
    OK(keel_table_write(game->agents, game->range, KEEL_ALL_ROWS, &values));
    OK(keel_world_draw_random(game->world, 0, 9, draws, GUARDS));
    OK(keel_table_write(game->agents, game->fear, KEEL_ALL_ROWS, &values));
    OK(keel_population_step(game->guards, 1));
    OK(keel_population_send_event(game->guards, game->noise, &listener, 1));
}

/* Which of many equally short routes comes back decides who owns what. */
static void march(const Game *game) {
    uint32_t route[PROVINCES];
    KEEL_STRUCT(KeelPathRequest, request);
    KEEL_STRUCT(KeelPathResult, result);
    request.start = roll(game, 1, PROVINCES);
    request.goal = roll(game, 1, PROVINCES);
    request.profile = roll(game, 0, 1) * game->profile;
    OK(keel_path_find(game->map, &request, &result, route, NULL, PROVINCES));
    if (result.status != KEEL_PATH_FOUND) return;
    OK(keel_map_set_province(game->map, route[result.length / 2], KEEL_PROVINCE_OWNER, roll(game, 1, 3)));
    set_cell(game->armies, game->home, roll(game, 1, 2), route[result.length / 2]);
    set_cell(game->armies, game->loot, 1, result.cost);
}

static void levy(const Game *game) {
    const KeelOperand men = {sizeof men, KEEL_OPERAND_COLUMN, game->men};
    const KeelOperand gold = {sizeof gold, KEEL_OPERAND_COLUMN, game->gold};
    const KeelOperand rate = {sizeof rate, KEEL_OPERAND_FIXED, KEEL_FIXED(7) / 3};
    const KeelOperand most = {sizeof most, KEEL_OPERAND_INT, 500};
    OK(keel_table_sum_by(game->provinces, game->tax, game->armies, game->home, &men));
    OK(keel_table_gather(game->armies, game->gold, game->home, game->provinces, game->tax));
    OK(keel_table_compute(game->armies, game->gold, KEEL_OPERATION_DIVIDE, &gold, &rate));
    OK(keel_table_compute(game->armies, game->men, KEEL_OPERATION_ADD, &men, &gold));
    OK(keel_table_clamp(game->armies, game->men, NULL, &most));
}

static void run_step(Game *game, const KeelStep *step) {
    char cause[1024] = "";
    uint32_t province = 0;
    switch (step->kind) {
    case KEEL_STEP_TICK: step_guards(game); break;
    case KEEL_STEP_DAY: march(game); break;
    case KEEL_STEP_MONTH: levy(game); break;
    case KEEL_STEP_COMMAND:
        OK(keel_step_read(game->runtime, &province, sizeof province, NULL));
        OK(keel_map_set_province(game->map, province, KEEL_PROVINCE_DEVELOPMENT, step->id));
        emit_raid(game, province);
        break;
    case KEEL_STEP_EVENT: game->raids += step->subject + (int64_t)step->size; break;
    case KEEL_STEP_HASH:
    case KEEL_STEP_SAVE: OK(keel_step_write(game->runtime, &game->raids, sizeof game->raids)); break;
    case KEEL_STEP_LOAD: OK(keel_step_read(game->runtime, &game->raids, sizeof game->raids, NULL)); break;
    case KEEL_STEP_SAVED:
    case KEEL_STEP_RECORDED: OK(keel_step_store(game->runtime, KEEL_TEXT(game->file))); break;
    case KEEL_STEP_REPLAY_ENDED: game->replay_ended = 1; break;
    case KEEL_STEP_FAILED:
        keel_step_read(game->runtime, cause, sizeof cause - 1, NULL);
        require(0, cause);
        break;
    default: break;
    }
}

static void pull(Game *game) {
    KEEL_STRUCT(KeelStep, step);
    for (;;) {
        OK(keel_runtime_next(game->runtime, &step));
        if (step.kind == KEEL_STEP_NONE) return;
        run_step(game, &step);
    }
}

static void run_ticks(Game *game, uint64_t ticks) {
    OK(keel_world_begin_ticks(game->world, ticks));
    pull(game);
}

static void start_world(Game *game, KeelKnowledge knowledge) {
    const uint32_t events[] = {EVENT_RAID, KEEL_EVENT_OWNER_CHANGED};
    uint32_t subsystem = 0;
    KEEL_STRUCT(KeelSubsystemOptions, rules);
    KEEL_STRUCT(KeelWorldOptions, options);
    KEEL_STRUCT(KeelClockOptions, clock);
    rules.steps =
        KEEL_WANT_TICK | KEEL_WANT_DAY | KEEL_WANT_MONTH | KEEL_WANT_COMMAND | KEEL_WANT_HASH | KEEL_WANT_SAVE;
    rules.events = events;
    rules.event_count = 2;
    options.knowledge = knowledge;
    options.seed = 1444;
    OK(keel_calendar_create_from_knowledge(knowledge, being(knowledge, "Reckoning"), 0, &clock.calendar));
    OK(keel_calendar_parse(clock.calendar, KEEL_TEXT("3 Thaw 1 BF"), &clock.start));
    OK(keel_runtime_create(&game->runtime));
    OK(keel_subsystem_add(game->runtime, KEEL_TEXT("Rules"), &rules, &subsystem));
    OK(keel_runtime_start(game->runtime));
    OK(keel_world_create(game->runtime, KEEL_TEXT("Campaign"), &options, &clock, &game->world));
    OK(keel_calendar_destroy(clock.calendar));
    pull(game);
}

/* The parts of a game with nothing in them, which is all that a load needs. */
static Game open_game(KeelKnowledge knowledge) {
    Game game = {0};
    KeelMachine machine = 0;
    KEEL_STRUCT(KeelMapOptions, map);
    start_world(&game, knowledge);
    map.knowledge = knowledge;
    OK(keel_map_load_path(KEEL_TEXT("map"), &map, 0, &game.map));
    OK(keel_map_get_tables(game.map, &game.provinces, NULL));
    OK(keel_profile_add(game.map, KEEL_TEXT("Army"), &(KeelProfileOptions){sizeof(KeelProfileOptions), 1, 0},
                        &game.profile));
    game.tax = add_column(game.provinces, "Tax", KEEL_COLUMN_FIXED);

    OK(keel_machine_create_from_knowledge(knowledge, being(knowledge, "Guard"), 0, &machine));
    OK(keel_population_create(&machine, 1, &game.guards));
    OK(keel_machine_destroy(machine));
    OK(keel_population_get_table(game.guards, &game.agents));
    OK(keel_population_find_event(game.guards, KEEL_TEXT("Noise"), &game.noise));
    OK(keel_table_find_column(game.agents, KEEL_TEXT("Range"), &game.range));
    OK(keel_table_find_column(game.agents, KEEL_TEXT("Fear"), &game.fear));

    OK(keel_table_create(&game.armies));
    game.men = add_column(game.armies, "Men", KEEL_COLUMN_INT32);
    game.loot = add_column(game.armies, "Loot", KEEL_COLUMN_INT64);
    game.gold = add_column(game.armies, "Gold", KEEL_COLUMN_FIXED);
    game.unit = add_column(game.armies, "Unité", KEEL_COLUMN_BEING);
    game.home = add_column(game.armies, "Home", KEEL_COLUMN_ROW);

    OK(keel_world_adopt(game.world, KEEL_TEXT("Map"), game.map));
    OK(keel_world_adopt(game.world, KEEL_TEXT("Guards"), game.guards));
    OK(keel_world_adopt(game.world, KEEL_TEXT("Armies"), game.armies));
    return game;
}

static void submit(const Game *game, uint64_t tick, uint32_t province) {
    const KeelCommand command = {sizeof command, 20 + province, tick, 7, 0};
    OK(keel_world_submit(game->world, &command, &province, sizeof province, NULL));
}

/* Plays a new game up to the save, with something in every kind of state. */
static Game play_opening(KeelKnowledge knowledge) {
    Game game = open_game(knowledge);
    const uint32_t third = 3, edge = 1, flee = 5;
    const KeelFixed length = KEEL_FIXED(5) / 2;
    uint32_t country = 0;
    OK(keel_table_add_rows(game.armies, 3, NULL));
    OK(keel_table_remove_rows(game.armies, &third, 1));
    set_cell(game.armies, game.men, 1, 100);
    set_cell(game.armies, game.men, 2, 35);
    set_cell(game.armies, game.unit, 2, being(knowledge, "Archer"));
    OK(keel_population_spawn(game.guards, GUARDS, NULL));
    OK(keel_population_set_viable(game.guards, 0, flee, &third, 1, 0));
    OK(keel_map_add_country(game.map, KEEL_TEXT("REB"), NULL, &country));
    OK(keel_map_set_border_open(game.map, 9, 10, 0));
    OK(keel_map_set_edge_lengths(game.map, &edge, &length, 1));
    OK(keel_profile_set_charge(game.map, game.profile, KEEL_BASIS_OWNER, country, KEEL_FIXED(3)));
    OK(keel_profile_set_charge(game.map, game.profile, KEEL_BASIS_PROVINCE, 8, KEEL_CHARGE_BLOCKED));
    OK(keel_world_join(game.world, 7));
    OK(keel_world_set_state(game.world, 7, NULL, "ready", 5));
    submit(&game, 10, 2);
    submit(&game, 50, 9);
    run_ticks(&game, SAVED_TICK);
    emit_raid(&game, 4);
    return game;
}

static void play_ending(Game *game) {
    submit(game, 70, 11);
    run_ticks(game, LAST_TICK - SAVED_TICK);
}

static void close_game(const Game *game, const char *how) {
    const KeelWorldInfo info = world_info(game);
    char player[16] = "";
    OK(keel_world_get_state(game->world, 7, NULL, player, sizeof player - 1, NULL));
    printf("%s: tick %" PRIu64 ", hash %016" PRIx64 ", raids %" PRId64 ", player %s\n", how, info.hashed_tick,
           info.hash, game->raids, player);
    OK(keel_runtime_destroy(game->runtime));
}

static void store(KeelKnowledge knowledge) {
    static char baked[1 << 16];
    size_t size = 0;
    FILE *file = fopen("game.keel", "wb");
    Game game = play_opening(knowledge);
    OK(keel_knowledge_bake(knowledge, baked, sizeof baked, &size));
    CHECK(file != NULL && fwrite(baked, 1, size, file) == size && fclose(file) == 0);
    game.file = "game.keelsave";
    OK(keel_world_save(game.world, "Before the war", 14));
    pull(&game);
    game.file = "game.keelreplay";
    OK(keel_world_record(game.world, NULL, 0));
    play_ending(&game);
    OK(keel_world_end_replay(game.world));
    pull(&game);
    OK(keel_runtime_destroy(game.runtime));
}

static KeelKnowledge build(const char *base, const char *mod) {
    KeelPipeline pipeline = 0;
    KeelKnowledge knowledge = 0;
    OK(keel_pipeline_create(&(KeelPipelineOptions){sizeof(KeelPipelineOptions), 1}, &pipeline));
    OK(keel_pipeline_add_path(pipeline, KEEL_TEXT(base)));
    if (mod != NULL) OK(keel_pipeline_add_path(pipeline, KEEL_TEXT(mod)));
    OK(keel_pipeline_build(pipeline, 0, &knowledge));
    OK(keel_pipeline_destroy(pipeline));
    return knowledge;
}

static void print_knowledge(KeelKnowledge knowledge, const char *how) {
    uint64_t hash = 0;
    uint32_t field = 0;
    int64_t health = 0;
    OK(keel_knowledge_get_hash(knowledge, &hash));
    OK(keel_knowledge_find_field(knowledge, 0, KEEL_TEXT("Health.Max"), &field));
    OK(keel_knowledge_get_int(knowledge, being(knowledge, "Scout"), field, &health));
    printf("%s: content %016" PRIx64 ", health %" PRId64 "\n", how, hash, health);
}

static void print_header(const char *path) {
    char header[1024], date[64], mod[64], note[64] = "";
    size_t size = 0;
    KEEL_STRUCT(KeelSaveInfo, info);
    OK(keel_save_read_header(KEEL_TEXT(path), header, sizeof header, &size));
    OK(keel_save_get_info(header, size, &info));
    OK(keel_save_get_text(header, size, KEEL_SAVE_TEXT_DATE, 0, date, sizeof date, NULL));
    OK(keel_save_get_text(header, size, KEEL_SAVE_TEXT_MOD_NAME, 1, mod, sizeof mod, NULL));
    OK(keel_save_get_note(header, size, note, sizeof note - 1, NULL));
    printf("%s: ticks %" PRIu64 " to %" PRIu64 ", %s, mod %s, note \"%s\"\n", path, info.tick, info.last_tick, date,
           mod, note);
}

static void print_settings(void) {
    KeelSettings settings = 0;
    char value[256];
    KEEL_STRUCT(KeelSettingsOptions, options);
    options.defaults = "{\"Count\": 1, \"Boss\": \"Troll\"}";
    options.defaults_length = KEEL_NUL_TERMINATED;
    OK(keel_settings_create(KEEL_TEXT("Waves"), &options, &settings));
    OK(keel_settings_load(settings, 0, value, sizeof value, NULL));
    printf("settings: %s\n", value);
    OK(keel_settings_destroy(settings));
    options.location = KEEL_LOCATION_ASSET;
    OK(keel_settings_create(KEEL_TEXT("Loot"), &options, &settings));
    OK(keel_settings_get_text(settings, KEEL_SETTINGS_TEXT_ASSET_ID, value, sizeof value, NULL));
    printf("asset id: %s\n", value);
    OK(keel_settings_destroy(settings));
}

int main(int count, char **arguments) {
    const KeelKnowledge built = build("data", "mod");
    KeelKnowledge opened = 0, rebuilt = 0;
    Game game;
    CHECK(keel_version() >= KEEL_VERSION);
    if (count > 2 && strcmp(arguments[2], "store") == 0) store(built);

    OK(keel_knowledge_open_path(KEEL_TEXT("game.keel"), &opened));
    rebuilt = build("game.keel", NULL);
    print_knowledge(built, "data and mod");
    print_knowledge(opened, "baked file");
    print_knowledge(rebuilt, "baked file as a source");
    print_header("game.keelsave");
    print_header("game.keelreplay");
    print_settings();

    game = play_opening(built);
    play_ending(&game);
    close_game(&game, "new game");

    game = open_game(opened);
    OK(keel_world_load_path(game.world, KEEL_TEXT("game.keelsave"), 0));
    pull(&game);
    play_ending(&game);
    close_game(&game, "from the save");

    game = open_game(opened);
    OK(keel_world_load_path(game.world, KEEL_TEXT("game.keelreplay"), KEEL_LOAD_REPLAY));
    run_ticks(&game, LAST_TICK - SAVED_TICK);
    CHECK(game.replay_ended);
    close_game(&game, "from the replay");

    return keel_knowledge_destroy(built) || keel_knowledge_destroy(opened) || keel_knowledge_destroy(rebuilt);
}
