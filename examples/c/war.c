/* A day of war: the state machine decides what each army does, and this does it. */
#include "calls.h"
#include "game.h"

enum { SCOUTING_RANGE = 400, TARGETS_CONSIDERED = 6, BATTLE_DAYS = 25, MUSTER_DAYS = 100, FEWEST_MEN = 50 };

/* The day's working copy of one row. Keel reads and writes each field across the array, by its stride. */
typedef struct Army {
    uint32_t country, province, goal;
    int32_t men, full_men;
    KeelFixed attack, speed, progress;
} Army;

static KeelArray across(KeelType type, const void *first, size_t count) {
    KeelArray array = keel_array(type, first, count);
    array.stride = sizeof(Army);
    return array;
}

static void read_field(const Game *game, uint32_t column, KeelArray array) {
    must(keel_table_read(game->armies.table, column, KEEL_ALL_ROWS, &array, NULL));
}

static void write_field(const Game *game, uint32_t column, KeelArray array) {
    must(keel_table_write(game->armies.table, column, KEEL_ALL_ROWS, &array));
}

static void decide(const Game *game) {
    KeelTable armies = game->armies.table;
    uint32_t host = game->armies.host;
    must(keel_table_gather(armies, host, game->armies.province, game->provinces.table, game->provinces.owner));
    must(keel_table_compute(armies, game->armies.at_home, KEEL_OPERATION_IS_EQUAL, COLUMN(host),
                            COLUMN(game->armies.country)));
    must(
        keel_table_compute(armies, game->armies.marching, KEEL_OPERATION_IS_LESS, WHOLE(0), COLUMN(game->armies.goal)));
    must(keel_table_compute(armies, game->armies.strength, KEEL_OPERATION_DIVIDE, COLUMN(game->armies.men),
                            COLUMN(game->armies.full_men)));
    must(keel_population_step(game->population, 1));
}

static KeelPathRequest setting_out(const Game *game, const Army *army) {
    KEEL_STRUCT(KeelPathRequest, request);
    request.start = army->province;
    request.goal = army->goal;
    request.profile = game->by_land;
    return request;
}

/* One of the nearest foreign provinces, or with none in range the furthest of the army's own. */
static uint32_t choose_target(const Game *game, const Army *army) {
    uint32_t in_range[MOST_PROVINCES], targets[TARGETS_CONSIDERED];
    size_t count = 0;
    int64_t found = 0, choice = 0;
    KeelPathRequest request = setting_out(game, army);
    request.has_max_cost = 1;
    request.max_cost = KEEL_FIXED(SCOUTING_RANGE);
    must(keel_path_get_range(game->map, &request, in_range, NULL, NULL, MOST_PROVINCES, &count));
    for (size_t index = 0; index < count && found < TARGETS_CONSIDERED; index++) {
        if (province_info(game->map, in_range[index]).owner != army->country) targets[found++] = in_range[index];
    }
    if (found == 0) return in_range[count - 1];
    must(keel_world_draw_random(game->world, 0, found - 1, &choice, 1));
    return targets[choice];
}

/* The nearest province of the army's country, or 0 if it has none. */
static uint32_t choose_refuge(const Game *game, const Army *army) {
    uint32_t owned[MOST_PROVINCES];
    size_t count = 0;
    KeelPathRequest request = setting_out(game, army);
    KEEL_STRUCT(KeelPathResult, route);
    must(keel_map_list_country_provinces(game->map, army->country, KEEL_PROVINCE_OWNER, owned, MOST_PROVINCES, &count));
    if (count == 0) return 0;
    must(keel_path_find_nearest(game->map, &request, owned, count, &route, NULL, NULL, 0));
    return route.goal;
}

/* Asks for the route anew each day, and the cache answers. */
static void march(const Game *game, Army *army) {
    uint32_t provinces[MOST_PROVINCES];
    KeelFixed legs[MOST_PROVINCES];
    KeelPathRequest request = setting_out(game, army);
    KEEL_STRUCT(KeelPathResult, route);
    must(keel_path_find(game->map, &request, &route, provinces, legs, MOST_PROVINCES));
    army->progress += army->speed;
    if (route.length > 1 && army->progress >= legs[1]) {
        army->progress -= legs[1];
        army->province = provinces[1];
    }
    if (route.length == 0 || army->province == army->goal) {
        army->goal = 0;
        army->progress = 0;
    }
}

static void act(const Game *game, Army *army, uint32_t state) {
    if (state == game->mind.plan) {
        int is_played = get_cell(game->countries.table, game->countries.player, army->country, KEEL_TYPE_I64) != 0;
        if (!is_played) army->goal = choose_target(game, army);
    } else if (state == game->mind.march) {
        march(game, army);
    } else if (state == game->mind.siege) {
        army->men -= (int32_t)province_info(game->map, army->province).development;
    } else if (state == game->mind.conquer) {
        must(keel_map_set_province(game->map, army->province, KEEL_PROVINCE_OWNER, army->country));
    } else if (state == game->mind.retreat) {
        army->goal = choose_refuge(game, army);
        if (army->goal == 0) army->men = 0;
        march(game, army);
    } else if (state == game->mind.muster) {
        army->goal = 0;
        army->progress = 0;
        army->men += army->full_men / MUSTER_DAYS;
        if (army->men > army->full_men) army->men = army->full_men;
    }
}

static int32_t kills(const Army *army) {
    return army->men > 0 ? (int32_t)(keel_fixed_floor_to_int(army->attack * army->men) / BATTLE_DAYS) : 0;
}

/* In each province, the first army in the table fights every later one of another country. */
static void fight(Army *armies, size_t count) {
    Army *defenders[MOST_PROVINCES] = {0};
    for (Army *army = armies; army < armies + count; army++) {
        Army *defender = defenders[army->province];
        if (defender == NULL) {
            defenders[army->province] = army;
        } else if (defender->country != army->country) {
            int32_t defenders_lost = kills(army);
            army->men -= kills(defender);
            defender->men -= defenders_lost;
        }
    }
}

void war_day(const Game *game) {
    Army armies[MOST_ARMIES] = {{0}};
    uint32_t ids[MOST_ARMIES], states[MOST_ARMIES], fallen[MOST_ARMIES] = {0};
    size_t count = 0, fallen_count = 0;
    decide(game);
    must(keel_table_list_rows(game->armies.table, ids, MOST_ARMIES, &count));
    must(keel_population_get_states(game->population, 0, KEEL_ALL_ROWS, states, MOST_ARMIES, NULL));
    read_field(game, game->armies.country, across(KEEL_TYPE_U32, &armies->country, count));
    read_field(game, game->armies.province, across(KEEL_TYPE_U32, &armies->province, count));
    read_field(game, game->armies.goal, across(KEEL_TYPE_U32, &armies->goal, count));
    read_field(game, game->armies.men, across(KEEL_TYPE_I32, &armies->men, count));
    read_field(game, game->armies.full_men, across(KEEL_TYPE_I32, &armies->full_men, count));
    read_field(game, game->armies.attack, across(KEEL_TYPE_FIXED, &armies->attack, count));
    read_field(game, game->armies.speed, across(KEEL_TYPE_FIXED, &armies->speed, count));
    read_field(game, game->armies.progress, across(KEEL_TYPE_FIXED, &armies->progress, count));

    for (size_t index = 0; index < count; index++)
        act(game, &armies[index], states[index]);
    fight(armies, count);

    write_field(game, game->armies.province, across(KEEL_TYPE_U32, &armies->province, count));
    write_field(game, game->armies.goal, across(KEEL_TYPE_U32, &armies->goal, count));
    write_field(game, game->armies.men, across(KEEL_TYPE_I32, &armies->men, count));
    write_field(game, game->armies.progress, across(KEEL_TYPE_FIXED, &armies->progress, count));
    for (size_t index = 0; index < count; index++) {
        if (armies[index].men < FEWEST_MEN) fallen[fallen_count++] = ids[index];
    }
    must(keel_population_despawn(game->population, fallen, fallen_count));
}

void war_command(const Game *game, uint32_t kind, uint32_t player, const uint32_t arguments[2]) {
    KeelTable armies = game->armies.table;
    uint32_t army = arguments[0], goal = arguments[1], country = 0;
    KeelArray cell = keel_array(KEEL_TYPE_U32, &country, 1);
    KEEL_STRUCT(KeelProvinceInfo, province);
    /* The army may have fallen since the order was given. */
    if (kind == MOVE_ARMY && keel_table_read(armies, game->armies.country, &army, 1, &cell, NULL) == KEEL_OK &&
        keel_map_get_province_info(game->map, goal, &province) == KEEL_OK &&
        get_cell(game->countries.table, game->countries.player, country, KEEL_TYPE_I64) == player) {
        set_cell(armies, game->armies.goal, army, KEEL_TYPE_I64, goal);
        set_cell(armies, game->armies.progress, army, KEEL_TYPE_FIXED, 0);
        must(keel_population_send_event(game->population, game->mind.ordered, &army, 1));
    }
}
