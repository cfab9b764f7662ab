/* A save of one version of a game is loaded into the next, and a running game takes the next version's data. */
#include "../check.h"

static const char *const FIRST = "{\"FRA\": {\"$Country\": {}}, \"Knight\": {\"$Unit\": {}}, \"Bow\": {\"$Unit\": {}}}";
static const char *const SECOND =
    "{\"SCO\": {\"$Country\": {}}, \"FRA\": {\"$Country\": {}}, \"Wizard\": {\"$Unit\": {}},"
    " \"Knight\": {\"$Unit\": {}}}";

typedef struct Game {
    KeelRuntime runtime;
    KeelWorld world;
    KeelKnowledge knowledge;
    KeelMap map;
    KeelTable armies;
    uint32_t unit;
} Game;

static char file[16384], text[1024];
static size_t file_size;

static void pull(const Game *game) {
    KEEL_STRUCT(KeelStep, step);
    do {
        OK(keel_runtime_next(game->runtime, &step));
        CHECK(step.kind != KEEL_STEP_FAILED);
        if (step.kind == KEEL_STEP_SAVED) OK(keel_step_read(game->runtime, file, sizeof file, &file_size));
    } while (step.kind != KEEL_STEP_NONE);
}

static KeelKnowledge build(const char *json) {
    KeelPipeline pipeline = 0;
    KeelKnowledge knowledge = 0;
    OK(keel_pipeline_create(NULL, &pipeline));
    OK(keel_pipeline_add_bytes(pipeline, KEEL_TEXT("base"), KEEL_TEXT("data.json"), json, strlen(json)));
    OK(keel_pipeline_build(pipeline, 0, &knowledge));
    OK(keel_pipeline_destroy(pipeline));
    return knowledge;
}

/* The map is a road from `first` through 2 to 3. */
static Game start(const char *json, uint32_t first, uint32_t ticks_per_hour) {
    const uint32_t from[] = {first, 2}, to[] = {2, 3};
    Game game = {0, 0, build(json), 0, 0, 0};
    KEEL_STRUCT(KeelWorldOptions, world);
    KEEL_STRUCT(KeelClockOptions, clock);
    KEEL_STRUCT(KeelMapOptions, map);
    KEEL_STRUCT(KeelEdgeList, edges);
    world.knowledge = map.knowledge = game.knowledge;
    clock.ticks_per_hour = ticks_per_hour;
    edges.from = from;
    edges.to = to;
    edges.edge_count = 2;
    OK(keel_runtime_create(&game.runtime));
    OK(keel_runtime_start(game.runtime));
    OK(keel_world_create(game.runtime, KEEL_TEXT("Campaign"), &world, &clock, &game.world));
    OK(keel_map_create(&edges, &map, 0, &game.map));
    OK(keel_table_create(&game.armies));
    OK(keel_table_add_column(game.armies, KEEL_TEXT("Unit"), KEEL_COLUMN_BEING, &game.unit));
    OK(keel_table_add_rows(game.armies, 2, NULL));
    OK(keel_world_adopt(game.world, KEEL_TEXT("Map"), game.map));
    OK(keel_world_adopt(game.world, KEEL_TEXT("Armies"), game.armies));
    pull(&game);
    return game;
}

static void stop(const Game *game) {
    OK(keel_runtime_destroy(game->runtime));
    OK(keel_knowledge_destroy(game->knowledge));
}

static uint32_t country(const Game *game, const char *tag) {
    uint32_t id = 0;
    OK(keel_map_find_name(game->map, KEEL_MAP_NAME_COUNTRY_TAG, tag, KEEL_NUL_TERMINATED, &id));
    return id;
}

static uint32_t being(KeelKnowledge knowledge, const char *name) {
    uint32_t id = 0;
    OK(keel_knowledge_find_being(knowledge, name, KEEL_NUL_TERMINATED, &id));
    return id;
}

static KeelClockInfo clock_of(const Game *game, uint64_t nanoseconds) {
    KEEL_STRUCT(KeelWorldInfo, world);
    KEEL_STRUCT(KeelClockInfo, clock);
    OK(keel_runtime_begin_phase(game->runtime, KEEL_STEP_ON_UPDATE, nanoseconds));
    pull(game);
    OK(keel_world_get_info(game->world, &world));
    OK(keel_clock_get_info(world.clock, &clock));
    return clock;
}

static void a_patched_map_loads_by_id_and_name(void) {
    const Game old = start(FIRST, 1, 1), game = start(SECOND, 4, 60);
    const uint32_t france = country(&game, "FRA");
    uint32_t army = 0, navy = 0, edge = 0;
    KeelFixed charge = 0;
    KEEL_STRUCT(KeelProvinceInfo, province);
    OK(keel_profile_add(old.map, KEEL_TEXT("Army"), NULL, &army));
    OK(keel_profile_set_charge(old.map, army, KEEL_BASIS_OWNER, country(&old, "FRA"), KEEL_FIXED(3)));
    OK(keel_map_set_province(old.map, 3, KEEL_PROVINCE_OWNER, country(&old, "FRA")));
    OK(keel_map_set_border_open(old.map, 2, 3, 0));
    CHECK(clock_of(&old, UINT64_C(100000000000)).tick == 24); /* a stall counts as one second */
    OK(keel_world_save(old.world, NULL, 0));
    pull(&old);

    OK(keel_profile_add(game.map, KEEL_TEXT("Navy"), NULL, &navy));
    OK(keel_profile_add(game.map, KEEL_TEXT("Army"), NULL, &army));
    OK(keel_world_list_losses(game.world, file, file_size, text, sizeof text, NULL));
    CHECK(strcmp(text, "province `1` in `Map`\nedge `border from 1 to 2` in `Map`\n") == 0);
    OK(keel_world_list_additions(game.world, file, file_size, text, sizeof text, NULL));
    CHECK(strstr(text, "province `4`") && strstr(text, "country `SCO`") && strstr(text, "profile `Navy`"));
    GIVES(KEEL_ERROR_MISSING_CONTENT, keel_world_load_bytes(game.world, file, file_size, 0));
    OK(keel_world_load_bytes(game.world, file, file_size, KEEL_LOAD_ACCEPT_LOSSES));
    pull(&game);

    OK(keel_map_get_province_info(game.map, 3, &province));
    CHECK(province.owner == france && country(&game, "FRA") == france);
    OK(keel_map_find_edge(game.map, 2, 3, KEEL_CROSSING_PASSABLE, &edge));
    CHECK(edge == 0);
    OK(keel_map_find_edge(game.map, 4, 2, KEEL_CROSSING_PASSABLE, &edge));
    CHECK(edge != 0);
    OK(keel_profile_get_charges(game.map, army, KEEL_BASIS_OWNER, &france, 1, &charge));
    CHECK(charge == KEEL_FIXED(3));
    OK(keel_profile_get_charges(game.map, navy, KEEL_BASIS_OWNER, &france, 1, &charge));
    CHECK(charge == KEEL_FIXED(1));
    CHECK(clock_of(&game, 0).date == 24 && clock_of(&game, UINT64_C(5000000000)).date == 26);
    stop(&old);
    stop(&game);
}

static void a_running_game_takes_new_knowledge(void) {
    const Game game = start(FIRST, 1, 1);
    const KeelKnowledge next = build(SECOND);
    uint32_t units[] = {being(game.knowledge, "Knight"), being(game.knowledge, "Bow")};
    KeelArray cells = keel_array(KEEL_TYPE_U32, units, 2);
    OK(keel_table_write(game.armies, game.unit, KEEL_ALL_ROWS, &cells));
    OK(keel_world_snapshot(game.world, 1));
    pull(&game);

    OK(keel_world_list_reload_losses(game.world, next, text, sizeof text, NULL));
    CHECK(strcmp(text, "being `Bow` in `Armies`\n") == 0);
    GIVES(KEEL_ERROR_MISSING_CONTENT, keel_world_reload(game.world, next, 0, 0));
    GIVES(KEEL_ERROR_INVALID_ARGUMENT, keel_world_reload(game.world, next, KEEL_LOAD_REPLAY, 0));
    OK(keel_world_reload(game.world, next, KEEL_LOAD_ACCEPT_LOSSES, 0));
    CHECK(country(&game, "FRA") == 1 && country(&game, "SCO") == 2);
    OK(keel_world_restore(game.world, 1));
    pull(&game);
    OK(keel_table_read(game.armies, game.unit, KEEL_ALL_ROWS, &cells, NULL));
    CHECK(units[0] == being(next, "Knight") && units[1] == 0);

    OK(keel_world_record(game.world, NULL, 0));
    pull(&game);
    GIVES(KEEL_ERROR_WRONG_STATE, keel_world_reload(game.world, game.knowledge, 0, 0));
    OK(keel_knowledge_destroy(next));
    stop(&game);
}

static void a_decimal_factor_gives_the_whole_number(void) {
    KeelTable table = 0;
    uint32_t column = 0;
    int32_t men[] = {100, -100, 7};
    KeelArray cells = keel_array(KEEL_TYPE_I32, men, 3);
    KeelOperand left = {sizeof left, KEEL_OPERAND_COLUMN, 0}, right = {sizeof right, KEEL_OPERAND_FIXED, 0};
    OK(keel_table_create(&table));
    OK(keel_table_add_column(table, KEEL_TEXT("Men"), KEEL_COLUMN_INT32, &column));
    OK(keel_table_add_rows(table, 3, NULL));
    OK(keel_table_write(table, column, KEEL_ALL_ROWS, &cells));
    OK(keel_fixed_parse(KEEL_TEXT("1.2"), &right.value));
    left.value = column;
    OK(keel_table_compute(table, column, KEEL_OPERATION_MULTIPLY, &left, &right));
    OK(keel_table_read(table, column, KEEL_ALL_ROWS, &cells, NULL));
    CHECK(men[0] == 120 && men[1] == -120 && men[2] == 8);
    OK(keel_table_destroy(table));
}

int main(void) {
    a_patched_map_loads_by_id_and_name();
    a_running_game_takes_new_knowledge();
    a_decimal_factor_gives_the_whole_number();
    return 0;
}
