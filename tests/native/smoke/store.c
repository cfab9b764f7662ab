/* Every kind of column through saves, hashes, rollbacks and diffs, and through a patch of the game. */
#include "../check.h"

typedef struct Game {
    KeelRuntime runtime;
    KeelWorld world;
    KeelKnowledge knowledge;
    KeelTable table;
} Game;

typedef struct File {
    char bytes[1 << 14];
    size_t size;
} File;

static const char GOODS[] = "{\"Axe\": {\"$Item\": {}}, \"Bow\": {\"$Item\": {}}}";
/* The same beings with other ids, and in another order. */
static const char MODDED[] = "{\"Adze\": {\"$Item\": {}}, \"Bow\": {\"$Item\": {}}, \"Awl\": {\"$Item\": {}},"
                             " \"Hatchet\": {\"$Item\": {}, \"$renamedFrom\": \"Axe\"}}";
static const char WOLF[] = "{\"Wolf\": {\"$Brain\": {\"StateGroup\": {\"defaultState\": \"Idle\", \"states\": {"
                           "\"Idle\": {\"transitions\": [{\"targetState\": \"Hunt\", \"conditions\":"
                           " {\"all\": [{\"signal\": \"Hunger\", \"op\": \">\", \"value\": 5}]}}]}, \"Hunt\": {}}}}}}";

/* Serves a request. A save goes to `file`. */
static void pull(const Game *game, File *file) {
    KEEL_STRUCT(KeelStep, step);
    do {
        OK(keel_runtime_next(game->runtime, &step));
        CHECK(step.kind != KEEL_STEP_FAILED);
        if (step.kind == KEEL_STEP_SAVED && file) {
            OK(keel_step_read(game->runtime, file->bytes, sizeof file->bytes, &file->size));
        }
    } while (step.kind != KEEL_STEP_NONE);
}

/* A world with one table, whose rows lie in the order 4, 2, 3, so that no id is its row's index. */
static Game start(const char *json, KeelCalendar calendar) {
    Game game;
    KeelPipeline pipeline;
    const uint32_t first = 1;
    KEEL_STRUCT(KeelWorldOptions, options);
    KEEL_STRUCT(KeelClockOptions, clock);
    OK(keel_pipeline_create(NULL, &pipeline));
    OK(keel_pipeline_add_bytes(pipeline, KEEL_TEXT("Base"), KEEL_TEXT("a.json"), json, strlen(json)));
    OK(keel_pipeline_build(pipeline, 0, &game.knowledge));
    OK(keel_pipeline_destroy(pipeline));
    options.knowledge = game.knowledge;
    clock.calendar = calendar;
    OK(keel_runtime_create(&game.runtime));
    OK(keel_runtime_start(game.runtime));
    OK(keel_world_create(game.runtime, KEEL_TEXT("Campaign"), &options, &clock, &game.world));
    pull(&game, NULL);
    OK(keel_table_create(&game.table));
    OK(keel_world_adopt(game.world, KEEL_TEXT("heroes"), game.table));
    OK(keel_table_add_rows(game.table, 4, NULL));
    OK(keel_table_remove_rows(game.table, &first, 1));
    return game;
}

static void end(const Game *game) {
    OK(keel_runtime_destroy(game->runtime));
    OK(keel_knowledge_destroy(game->knowledge));
}

static void save(const Game *game, File *file) {
    file->size = 0;
    OK(keel_world_save(game->world, NULL, 0));
    pull(game, file);
    CHECK(file->size > 0);
}

static void load(const Game *game, const File *file) {
    OK(keel_world_load_bytes(game->world, file->bytes, file->size, 0));
    pull(game, NULL);
}

static uint64_t tick(const Game *game) {
    KEEL_STRUCT(KeelWorldInfo, info);
    OK(keel_world_begin_ticks(game->world, 1));
    pull(game, NULL);
    OK(keel_world_get_info(game->world, &info));
    return info.hash;
}

static const char *diff(const File *left, const File *right) {
    static char text[256];
    OK(keel_save_diff(left->bytes, left->size, right->bytes, right->size, text, sizeof text, NULL));
    return text;
}

static uint32_t being(const Game *game, const char *name) {
    uint32_t id = 0;
    OK(keel_knowledge_find_being(game->knowledge, KEEL_TEXT(name), &id));
    return id;
}

/* A column's type, with those of its items and keys where it has any. */
typedef struct Kind {
    uint32_t column, item, key;
} Kind;

static KeelColumnOptions options_of(const Game *game, Kind kind) {
    KEEL_STRUCT(KeelColumnOptions, options);
    options.column_type = kind.column;
    options.item_type = kind.item;
    options.key_type = kind.key;
    options.target = kind.column == KEEL_COLUMN_LINK || kind.item == KEEL_COLUMN_LINK ? game->table : 0;
    options.key_target = kind.key == KEEL_COLUMN_LINK ? game->table : 0;
    return options;
}

static uint32_t declare(const Game *game, const char *name, Kind kind) {
    const KeelColumnOptions options = options_of(game, kind);
    uint32_t column = 0;
    OK(keel_table_declare_column(game->table, KEEL_TEXT(name), &options, &column));
    return column;
}

static void put(const Game *game, uint32_t column, uint32_t row, int64_t value) {
    const KeelArray array = keel_array(KEEL_TYPE_I64, &value, 1);
    OK(keel_table_write(game->table, column, &row, 1, &array));
}

static int64_t cell(const Game *game, uint32_t column, uint32_t row) {
    int64_t value = -1;
    const KeelArray array = keel_array(KEEL_TYPE_I64, &value, 1);
    OK(keel_table_read(game->table, column, &row, 1, &array, NULL));
    return value;
}

static void set_list(const Game *game, uint32_t column, uint32_t row, int64_t first, int64_t second) {
    const int64_t items[] = {first, second};
    const KeelArray array = keel_array(KEEL_TYPE_I64, items, 2);
    OK(keel_table_edit_list(game->table, column, &row, 1, 0, KEEL_LIST_REPLACE, &array));
}

/* Whether a list, or a map in order of key, has these two values. */
static int holds(const Game *game, uint32_t column, uint32_t row, int64_t first, int64_t second) {
    int64_t items[4] = {0};
    size_t count = 0;
    const KeelArray array = keel_array(KEEL_TYPE_I64, items, 4);
    OK(keel_table_read_items(game->table, column, row, &array, &count));
    return count == 2 && items[0] == first && items[1] == second;
}

static void set_entry(const Game *game, uint32_t column, uint32_t row, int64_t key, int64_t value) {
    const KeelArray keys = keel_array(KEEL_TYPE_I64, &key, 1), values = keel_array(KEEL_TYPE_I64, &value, 1);
    OK(keel_table_edit_entries(game->table, column, &row, 1, 0, KEEL_ENTRIES_SET, &keys, &values));
}

static int64_t entry(const Game *game, uint32_t column, uint32_t row, int64_t key) {
    int64_t value = -1;
    const KeelArray keys = keel_array(KEEL_TYPE_I64, &key, 1), values = keel_array(KEEL_TYPE_I64, &value, 1);
    OK(keel_table_look_up(game->table, column, row, &keys, &values));
    return value;
}

/* Gives a cell of any kind one of two values, which are as long as each other. */
static void write_any(const Game *game, uint32_t column, Kind kind, uint32_t row, int other) {
    const uint32_t scalar = kind.item ? kind.item : kind.column;
    const int64_t usual = scalar == KEEL_COLUMN_LINK ? 2 : 1;
    const int64_t value = !other ? usual : scalar == KEEL_COLUMN_BOOL ? 0 : usual + 1;
    if (kind.column == KEEL_COLUMN_TEXT) {
        OK(keel_table_write_text(game->table, column, &row, 1, 0, KEEL_TEXT(other ? "Ann" : "ann")));
    } else if (kind.column == KEEL_COLUMN_LIST) {
        set_list(game, column, row, usual, value);
    } else if (kind.column == KEEL_COLUMN_MAP) {
        set_entry(game, column, row, 2, value);
    } else {
        put(game, column, row, value);
    }
}

static void is_saved_hashed_rolled_back_and_diffed(Kind kind) {
    static File before, after, again;
    const Game game = start(GOODS, 0), loaded = start(GOODS, 0);
    const uint32_t column = declare(&game, "it", kind);
    for (uint32_t row = 2; row <= 4; row++)
        write_any(&game, column, kind, row, 0);
    OK(keel_world_snapshot(game.world, 1));
    save(&game, &before);
    write_any(&game, column, kind, 3, 1);
    save(&game, &after);
    const uint64_t changed_hash = tick(&game);
    CHECK(strstr(diff(&before, &after), "heroes.columns.it") && strstr(diff(&before, &after), "(row 3)"));

    OK(keel_world_restore(game.world, 1));
    save(&game, &again);
    CHECK(diff(&before, &again)[0] == 0);
    const uint64_t first_hash = tick(&game);
    CHECK(first_hash != changed_hash);

    load(&loaded, &after);
    save(&loaded, &again);
    CHECK(diff(&after, &again)[0] == 0 && tick(&loaded) == changed_hash);
    load(&loaded, &before);
    CHECK(tick(&loaded) == first_hash);
    end(&game);
    end(&loaded);
}

static KeelDate date(KeelCalendar calendar, int32_t month, int32_t day) {
    KeelDate made = 0;
    OK(keel_calendar_make_date(calendar, 1444, month, day, 5, &made));
    return made;
}

static void a_date_survives_a_changed_calendar(void) {
    static File file;
    KeelCalendar real, even;
    KEEL_STRUCT(KeelCalendarOptions, options);
    OK(keel_calendar_create(&options, &real));
    options.preset = KEEL_CALENDAR_SIMPLIFIED;
    OK(keel_calendar_create(&options, &even));
    const Game old = start(GOODS, real), patched = start(GOODS, even);
    const Kind kinds[] = {{KEEL_COLUMN_DATE, 0, 0},
                          {KEEL_COLUMN_LIST, KEEL_COLUMN_DATE, 0},
                          {KEEL_COLUMN_MAP, KEEL_COLUMN_DATE, KEEL_COLUMN_INT32}};
    put(&old, declare(&old, "born", kinds[0]), 2, date(real, 11, 11));
    set_list(&old, declare(&old, "feasts", kinds[1]), 2, date(real, 3, 1), date(real, 12, 31));
    set_entry(&old, declare(&old, "truces", kinds[2]), 2, 7, date(real, 6, 2));
    save(&old, &file);
    OK(keel_world_load_bytes(patched.world, file.bytes, file.size, KEEL_LOAD_ACCEPT_LOSSES));
    pull(&patched, NULL);
    CHECK(date(even, 11, 11) != date(real, 11, 11));
    CHECK(cell(&patched, declare(&patched, "born", kinds[0]), 2) == date(even, 11, 11));
    CHECK(holds(&patched, declare(&patched, "feasts", kinds[1]), 2, date(even, 3, 1), date(even, 12, 30)));
    CHECK(entry(&patched, declare(&patched, "truces", kinds[2]), 2, 7) == date(even, 6, 2));
    end(&old);
    end(&patched);
    OK(keel_calendar_destroy(real));
    OK(keel_calendar_destroy(even));
}

static void beings_survive_a_mod_that_moves_their_ids(void) {
    static File file;
    const Game old = start(GOODS, 0), modded = start(MODDED, 0);
    const Kind list = {KEEL_COLUMN_LIST, KEEL_COLUMN_BEING, 0};
    const Kind by_being = {KEEL_COLUMN_MAP, KEEL_COLUMN_INT32, KEEL_COLUMN_BEING};
    const Kind to_being = {KEEL_COLUMN_MAP, KEEL_COLUMN_BEING, KEEL_COLUMN_INT32};
    const uint32_t axe = being(&old, "Axe"), bow = being(&old, "Bow");
    const uint32_t hatchet = being(&modded, "Hatchet"), new_bow = being(&modded, "Bow");
    CHECK(axe < bow && new_bow < hatchet);
    set_list(&old, declare(&old, "belt", list), 3, axe, bow);
    set_entry(&old, declare(&old, "bag", by_being), 3, axe, 10);
    set_entry(&old, declare(&old, "bag", by_being), 3, bow, 20);
    set_entry(&old, declare(&old, "hands", to_being), 3, 1, axe);
    save(&old, &file);
    const uint32_t bag = declare(&modded, "bag", by_being);
    load(&modded, &file);
    CHECK(holds(&modded, declare(&modded, "belt", list), 3, hatchet, new_bow));
    CHECK(holds(&modded, bag, 3, 20, 10) && entry(&modded, bag, 3, hatchet) == 10);
    CHECK(entry(&modded, declare(&modded, "hands", to_being), 3, 1) == hatchet);
    end(&old);
    end(&modded);
}

static void a_patch_renames_widens_and_adds_columns(void) {
    static File file;
    const Game old = start(GOODS, 0), patched = start(GOODS, 0);
    const Kind narrow = {KEEL_COLUMN_INT32, 0, 0}, wide = {KEEL_COLUMN_INT64, 0, 0};
    put(&old, declare(&old, "men", narrow), 2, -7);
    set_list(&old, declare(&old, "marks", (Kind){KEEL_COLUMN_LIST, KEEL_COLUMN_INT32, 0}), 2, -1, 2);
    OK(keel_table_add_rows(old.table, 1, NULL));
    save(&old, &file);

    uint32_t soldiers = 0, morale = 0;
    const int64_t usual = 50;
    const KeelArray first = keel_array(KEEL_TYPE_I64, &usual, 1);
    KeelColumnOptions options = options_of(&patched, wide);
    options.first = &first;
    OK(keel_table_declare_column(patched.table, KEEL_TEXT("morale"), &options, &morale));
    options.former_names = "troops\nMEN";
    options.former_names_length = KEEL_NUL_TERMINATED;
    OK(keel_table_declare_column(patched.table, KEEL_TEXT("soldiers"), &options, &soldiers));
    const uint32_t marks = declare(&patched, "marks", (Kind){KEEL_COLUMN_LIST, KEEL_COLUMN_INT64, 0});
    put(&patched, morale, 2, 80);
    tick(&patched);
    put(&patched, morale, 2, 1); /* Played, and so no part of the set-up. */
    load(&patched, &file);
    CHECK(cell(&patched, soldiers, 2) == -7 && cell(&patched, soldiers, 3) == 0 && holds(&patched, marks, 2, -1, 2));
    CHECK(cell(&patched, morale, 2) == 80 && cell(&patched, morale, 3) == usual && cell(&patched, morale, 5) == usual);
    GIVES(KEEL_ERROR_NOT_FOUND, keel_table_find_column(patched.table, KEEL_TEXT("men"), &soldiers));
    end(&old);
    end(&patched);
}

static KeelPopulation adopt_wolves(const Game *game) {
    KeelMachine machine;
    KeelPopulation wolves;
    OK(keel_machine_create_from_knowledge(game->knowledge, being(game, "Wolf"), 0, &machine));
    OK(keel_population_create(&machine, 1, &wolves));
    OK(keel_machine_destroy(machine));
    OK(keel_world_adopt(game->world, KEEL_TEXT("wolves"), wolves));
    return wolves;
}

static void a_populations_last_changes_survive_a_load(void) {
    static File file;
    Game game = start(WOLF, 0), loaded = start(WOLF, 0);
    const KeelPopulation wolves = adopt_wolves(&game), loaded_wolves = adopt_wolves(&loaded);
    KeelStateChange played[3] = {{0}}, found[3] = {{0}};
    uint32_t hunger = 0;
    size_t count = 0;
    OK(keel_population_spawn(wolves, 3, NULL));
    OK(keel_population_get_table(wolves, &game.table));
    OK(keel_table_find_column(game.table, KEEL_TEXT("Hunger"), &hunger));
    put(&game, hunger, 2, 9);
    OK(keel_population_step(wolves, 1));
    OK(keel_population_list_changes(wolves, 0, played, 3, sizeof *played, NULL));
    save(&game, &file);
    load(&loaded, &file);
    OK(keel_population_list_changes(loaded_wolves, 0, found, 3, sizeof *found, &count));
    CHECK(count == 1 && found->agent == 2 && found->transition == played->transition);
    CHECK(found->from_state == played->from_state && found->to_state == played->to_state);
    CHECK(found->score == played->score);
    end(&game);
    end(&loaded);
}

int main(void) {
    const Kind kinds[] = {
        {KEEL_COLUMN_BOOL, 0, 0},
        {KEEL_COLUMN_DATE, 0, 0},
        {KEEL_COLUMN_LINK, 0, 0},
        {KEEL_COLUMN_TEXT, 0, 0},
        {KEEL_COLUMN_LIST, KEEL_COLUMN_BOOL, 0},
        {KEEL_COLUMN_LIST, KEEL_COLUMN_LINK, 0},
        {KEEL_COLUMN_LIST, KEEL_COLUMN_BEING, 0},
        {KEEL_COLUMN_MAP, KEEL_COLUMN_FIXED, KEEL_COLUMN_LINK},
        {KEEL_COLUMN_MAP, KEEL_COLUMN_DATE, KEEL_COLUMN_BEING},
        {KEEL_COLUMN_MAP, KEEL_COLUMN_BOOL, KEEL_COLUMN_INT64},
    };
    for (size_t index = 0; index < sizeof kinds / sizeof *kinds; index++)
        is_saved_hashed_rolled_back_and_diffed(kinds[index]);
    a_date_survives_a_changed_calendar();
    beings_survive_a_mod_that_moves_their_ids();
    a_patch_renames_widens_and_adds_columns();
    a_populations_last_changes_survive_a_load();
    return 0;
}
