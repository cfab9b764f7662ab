/* A siege with every kind of state, played anew, from its save, from its replay and from snapshots.
 * The save has one on-demand subsystem running and commands waiting, one of which starts the other. */
#include "client.h"

enum { SAVED_TICK = 20, LAST_TICK = 60, RECRUIT = 1, DISBAND, START_PLAGUE, CLOSE_BORDER };

typedef struct Game {
    KeelRuntime runtime;
    KeelWorld world;
    KeelMap map;
    KeelPopulation guards;
    KeelTable armies, agents, provinces;
    uint32_t men, unit, home, range, supply, profile, archer;
    uint32_t rules, weather, plague;
    /* Each subsystem's own bytes, by its id. */
    int64_t counters[8];
    /* The last save or replay. */
    File *file;
    int replay_ended;
} Game;

static uint32_t roll(const Game *game, uint32_t low, uint32_t high) {
    int64_t value = 0;
    OK(keel_world_draw_random(game->world, low, high, &value, 1));
    return (uint32_t)value;
}

static KeelTable find_table(const Game *game, const char *name) {
    KeelTable table = 0;
    OK(keel_world_find_part(game->world, KEEL_TEXT(name), &table));
    return table;
}

static void obey(Game *game, const KeelStep *step) {
    uint32_t value = 0, row = 0;
    OK(keel_step_read(game->runtime, &value, sizeof value, NULL));
    game->counters[game->rules] = game->counters[game->rules] * 3 + step->subject + step->sequence;
    if (step->id == RECRUIT) {
        OK(keel_table_add_rows(game->armies, 1, &row));
        set_cell(game->armies, game->men, row, value);
        set_cell(game->armies, game->unit, row, game->archer);
        set_cell(game->armies, game->home, row, roll(game, 1, 12));
        OK(keel_population_spawn(game->guards, 2, NULL));
    } else if (step->id == DISBAND) {
        OK(keel_table_remove_rows(game->armies, &value, 1));
        OK(keel_population_despawn(game->guards, &value, 1));
    } else if (step->id == START_PLAGUE) {
        OK(keel_subsystem_start(game->runtime, game->plague, game->world));
    } else {
        OK(keel_map_set_border_open(game->map, value, value + 1, 0));
        OK(keel_profile_set_charge(game->map, game->profile, KEEL_BASIS_PROVINCE, value, KEEL_FIXED(4)));
    }
}

static void run_rules(const Game *game) {
    const KeelOperand men = {sizeof men, KEEL_OPERAND_COLUMN, game->men};
    uint32_t agents[ROOM], route[12], noise = 0;
    size_t count = 0;
    KEEL_STRUCT(KeelPathRequest, request);
    KEEL_STRUCT(KeelPathResult, result);
    OK(keel_table_list_rows(game->agents, agents, ROOM, &count));
    for (size_t i = 0; i < count; i++)
        set_cell(game->agents, game->range, agents[i], roll(game, 5, 40));
    OK(keel_population_step(game->guards, 1));
    OK(keel_population_find_event(game->guards, KEEL_TEXT("Noise"), &noise));
    OK(keel_population_send_event(game->guards, noise, &agents[roll(game, 0, (uint32_t)count - 1)], 1));
    request.start = roll(game, 1, 12);
    request.goal = roll(game, 1, 12);
    request.profile = game->profile;
    OK(keel_path_find(game->map, &request, &result, route, NULL, 12));
    if (result.length > 2) OK(keel_map_set_province(game->map, route[1], KEEL_PROVINCE_CONTROLLER, roll(game, 1, 2)));
    OK(keel_table_sum_by(game->provinces, game->supply, game->armies, game->home, &men));
}

static void start_weather(const Game *game) {
    KeelTable clouds = 0;
    OK(keel_table_create(&clouds));
    add_column(clouds, "Rain", KEEL_COLUMN_FIXED);
    OK(keel_table_add_rows(clouds, 3, NULL));
    OK(keel_world_adopt(game->world, KEEL_TEXT("Clouds"), clouds));
}

static void run_tick(Game *game, uint32_t subsystem) {
    if (subsystem == game->rules) {
        run_rules(game);
        return;
    }
    game->counters[subsystem] += roll(game, 1, 9);
    if (subsystem == game->weather)
        set_cell(find_table(game, "Clouds"), 1, roll(game, 1, 3), game->counters[subsystem]);
}

static void run_step(Game *game, const KeelStep *step) {
    int64_t *counter = &game->counters[step->subsystem];
    char cause[1024] = "";
    switch (step->kind) {
    case KEEL_STEP_INITIALIZE:
        *counter = 0;
        if (step->subsystem == game->weather) start_weather(game);
        break;
    case KEEL_STEP_DEINITIALIZE: *counter = 0; break;
    case KEEL_STEP_COMMAND: obey(game, step); break;
    case KEEL_STEP_TICK: run_tick(game, step->subsystem); break;
    case KEEL_STEP_HASH:
    case KEEL_STEP_SAVE: OK(keel_step_write(game->runtime, counter, sizeof *counter)); break;
    case KEEL_STEP_LOAD: OK(keel_step_read(game->runtime, counter, sizeof *counter, NULL)); break;
    case KEEL_STEP_SAVED:
    case KEEL_STEP_RECORDED:
        OK(keel_step_read(game->runtime, game->file->data, sizeof game->file->data, &game->file->size));
        break;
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

static void run_to(Game *game, uint64_t tick) {
    OK(keel_world_begin_ticks(game->world, tick - clock_info(world_info(game->world).clock).tick));
    pull(game);
}

static uint32_t add_subsystem(const Game *game, const char *name, uint32_t start, uint32_t steps) {
    uint32_t id = 0;
    KEEL_STRUCT(KeelSubsystemOptions, options);
    options.start = start;
    options.steps = steps | KEEL_WANT_TICK | KEEL_WANT_HASH | KEEL_WANT_SAVE;
    OK(keel_subsystem_add(game->runtime, KEEL_TEXT(name), &options, &id));
    CHECK(id < 8);
    return id;
}

static Game open_game(KeelKnowledge knowledge) {
    Game game = {0};
    KeelMachine machine = 0;
    uint32_t draft = 0;
    KEEL_STRUCT(KeelWorldOptions, options);
    options.knowledge = knowledge;
    options.seed = 1453;
    OK(keel_runtime_create(&game.runtime));
    game.rules = add_subsystem(&game, "Rules", KEEL_START_AUTOMATIC, KEEL_WANT_COMMAND);
    game.weather = add_subsystem(&game, "Weather", KEEL_START_ON_DEMAND, 0);
    game.plague = add_subsystem(&game, "Plague", KEEL_START_ON_DEMAND, 0);
    OK(keel_runtime_start(game.runtime));
    OK(keel_world_create(game.runtime, KEEL_TEXT("Siege"), &options, NULL, &game.world));

    game.map = load_bmp_map(knowledge);
    OK(keel_map_get_tables(game.map, &game.provinces, NULL));
    game.supply = add_column(game.provinces, "Supply", KEEL_COLUMN_INT64);
    OK(keel_profile_add(game.map, KEEL_TEXT("Draft"), &(KeelProfileOptions){sizeof(KeelProfileOptions), 1, 0}, &draft));
    OK(keel_profile_reset_charges(game.map, draft, KEEL_BASIS_CONTROLLER, KEEL_FIXED(2)));
    OK(keel_profile_set_charge(game.map, draft, KEEL_BASIS_CONTROLLER, 1, KEEL_FIXED(1)));
    OK(keel_profile_copy(game.map, draft, KEEL_TEXT("Army"), &game.profile));
    OK(keel_profile_remove(game.map, draft));

    OK(keel_machine_create_from_knowledge(knowledge, being(knowledge, "Guard"), 0, &machine));
    OK(keel_population_create(&machine, 1, &game.guards));
    OK(keel_machine_destroy(machine));
    OK(keel_population_get_table(game.guards, &game.agents));
    OK(keel_table_find_column(game.agents, KEEL_TEXT("Range"), &game.range));

    OK(keel_table_create(&game.armies));
    game.men = add_column(game.armies, "Men", KEEL_COLUMN_INT32);
    game.unit = add_column(game.armies, "Unit", KEEL_COLUMN_BEING);
    game.home = add_column(game.armies, "Home", KEEL_COLUMN_ROW);
    game.archer = being(knowledge, "Archer");

    OK(keel_world_adopt(game.world, KEEL_TEXT("Map"), game.map));
    OK(keel_world_adopt(game.world, KEEL_TEXT("Guards"), game.guards));
    OK(keel_world_adopt(game.world, KEEL_TEXT("Armies"), game.armies));
    pull(&game);
    return game;
}

static void submit(const Game *game, uint32_t kind, uint64_t tick, uint32_t player, uint32_t value) {
    const KeelCommand command = {sizeof command, kind, tick, player, 0};
    OK(keel_world_submit(game->world, &command, &value, sizeof value, NULL));
}

static void play_opening(Game *game) {
    for (uint32_t army = 1; army <= 5; army++)
        submit(game, RECRUIT, 1, army % 2, 100 * army);
    submit(game, DISBAND, 8, 1, 2);
    submit(game, CLOSE_BORDER, 12, 2, 6);
    submit(game, DISBAND, 25, 2, 1);
    submit(game, RECRUIT, 25, 1, 77);
    submit(game, START_PLAGUE, 30, 0, 0);
    submit(game, RECRUIT, LAST_TICK + 40, 1, 5);
    OK(keel_subsystem_start(game->runtime, game->weather, game->world));
    run_to(game, SAVED_TICK);
}

static void play_ending(Game *game) {
    run_to(game, 40);
    submit(game, DISBAND, 0, 1, 4);
    OK(keel_world_apply_commands(game->world));
    pull(game);
    submit(game, CLOSE_BORDER, 45, 2, 2);
    run_to(game, LAST_TICK);
}

static void print_game(const Game *game, const char *how) {
    const KeelWorldInfo info = world_info(game->world);
    const KeelArray ids = keel_array(KEEL_TYPE_U32, out.ids, ROOM);
    uint32_t weather = 0, plague = 0;
    OK(keel_subsystem_get_state(game->runtime, game->weather, game->world, &weather));
    OK(keel_subsystem_get_state(game->runtime, game->plague, game->world, &plague));
    printf("\n%s\n", how);
    SAY("tick, waiting, running", (int64_t)clock_info(info.clock).tick, info.waiting_commands, weather, plague);
    SAY("counters", game->counters[game->rules], game->counters[game->weather], game->counters[game->plague]);
    IDS("armies", keel_table_list_rows(game->armies, TO_IDS));
    say_column(game->armies, "Men", KEEL_TYPE_I64);
    say_column(game->armies, "Unit", KEEL_TYPE_I64);
    say_column(game->provinces, "Supply", KEEL_TYPE_I64);
    say_column(find_table(game, "Clouds"), "Rain", KEEL_TYPE_FIXED);
    IDS("guards", keel_table_list_rows(game->agents, TO_IDS));
    IDS("states", keel_population_get_states(game->guards, 0, KEEL_ALL_ROWS, TO_IDS));
    IDS("controllers", keel_map_read_provinces(game->map, KEEL_PROVINCE_CONTROLLER, KEEL_ALL_ROWS, &ids, &out.count));
    IDS("neighbours of 6", keel_map_list_neighbours(game->map, 6, KEEL_CROSSING_PASSABLE, TO_IDS));
    IDS("profiles", keel_map_list_profiles(game->map, TO_IDS));
}

static int differ(const File *left, const File *right) {
    OK(keel_save_diff(left->data, left->size, right->data, right->size, TO_TEXT));
    return out.count > 0;
}

/* Gives the hash that it ends with. */
static uint64_t play_anew(KeelKnowledge knowledge, int store) {
    static File save, replay, snapshot, last;
    Game game = open_game(knowledge);
    uint64_t hash = 0;
    play_opening(&game);
    print_game(&game, "A new game");
    game.file = &save;
    OK(keel_world_save(game.world, NULL, 0));
    OK(keel_world_snapshot(game.world, 3));
    OK(keel_world_record(game.world, "The siege", 9));
    pull(&game);
    play_ending(&game);
    game.file = &replay;
    OK(keel_world_end_replay(game.world));
    pull(&game);
    print_game(&game, "Its end");
    hash = world_info(game.world).hash;
    if (store) write_file("siege.keelsave", &save), write_file("siege.keelreplay", &replay);

    game.file = &snapshot;
    OK(keel_world_save_snapshot(game.world, 3, NULL, 0));
    pull(&game);
    game.file = &last;
    OK(keel_world_save(game.world, NULL, 0));
    pull(&game);
    SAY("the save differs from the snapshot, and the end", differ(&save, &snapshot), differ(&save, &last));
    SAY("an empty slot", keel_world_restore(game.world, 4));
    OK(keel_world_restore(game.world, 3));
    pull(&game);
    print_game(&game, "Rolled back");
    play_ending(&game);
    SAY("ends with the same hash", world_info(game.world).hash == hash);
    OK(keel_runtime_destroy(game.runtime));
    return hash;
}

static void play_save(KeelKnowledge knowledge, const File *save, uint64_t hash) {
    Game game = open_game(knowledge);
    OK(keel_world_list_losses(game.world, save->data, save->size, TO_TEXT));
    CHECK(out.count == 0);
    OK(keel_world_load_bytes(game.world, save->data, save->size, 0));
    pull(&game);
    print_game(&game, "The stored save");
    play_ending(&game);
    print_game(&game, "Its end");
    SAY("ends with the same hash", world_info(game.world).hash == hash);
    SAY("cut short", keel_world_load_bytes(game.world, save->data, save->size - 1, 0));
    OK(keel_runtime_destroy(game.runtime));
}

/* A desync would be a failed step. */
static void play_replay(KeelKnowledge knowledge) {
    Game game = open_game(knowledge);
    OK(keel_world_load_path(game.world, KEEL_TEXT("siege.keelreplay"), KEEL_LOAD_REPLAY));
    pull(&game);
    run_to(&game, 28);
    OK(keel_world_snapshot(game.world, 1));
    run_to(&game, 50);
    OK(keel_world_restore(game.world, 1));
    pull(&game);
    SAY("replaying after a seek", world_info(game.world).replaying);
    run_to(&game, LAST_TICK);
    print_game(&game, "The end of the stored replay");
    SAY("ended, first desync", game.replay_ended, (int64_t)world_info(game.world).first_desync);
    OK(keel_runtime_destroy(game.runtime));
}

static void load_without_archers(const File *save) {
    const KeelKnowledge knowledge = build_knowledge("{\"Archer\": null, \"Slinger\": {\"$inherits\": \"Soldier\"}}");
    Game game = {0};
    KEEL_STRUCT(KeelWorldOptions, options);
    options.knowledge = knowledge;
    OK(keel_runtime_create(&game.runtime));
    OK(keel_runtime_start(game.runtime));
    OK(keel_world_create(game.runtime, KEEL_TEXT("Siege"), &options, NULL, &game.world));
    OK(keel_table_create(&game.armies));
    OK(keel_world_adopt(game.world, KEEL_TEXT("Armies"), game.armies));
    pull(&game);
    printf("\nWith only the armies, and no archers\n");
    OK(keel_world_list_losses(game.world, save->data, save->size, TO_TEXT));
    SAY("listed", strstr(out.text, "Archer") != NULL, strstr(out.text, "Guards") != NULL);
    SAY("refused", keel_world_load_bytes(game.world, save->data, save->size, 0));
    OK(keel_world_load_bytes(game.world, save->data, save->size, KEEL_LOAD_ACCEPT_LOSSES));
    pull(&game);
    say_column(game.armies, "Men", KEEL_TYPE_I64);
    say_column(game.armies, "Unit", KEEL_TYPE_I64);
    OK(keel_runtime_destroy(game.runtime));
    OK(keel_knowledge_destroy(knowledge));
}

int main(int count, char **arguments) {
    static File save;
    const KeelKnowledge knowledge = build_knowledge(NULL);
    const uint64_t hash = play_anew(knowledge, is_storing(count, arguments));
    printf("hash: %016" PRIx64 "\n", hash);
    read_file("siege.keelsave", &save);
    play_save(knowledge, &save, hash);
    play_replay(knowledge);
    load_without_archers(&save);
    return keel_knowledge_destroy(knowledge);
}
