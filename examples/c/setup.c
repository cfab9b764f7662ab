/* Builds the knowledge, the map and the armies' tables, and sets up the start of a game. */
#include "calls.h"
#include "game.h"

static uint32_t column(KeelTable table, const char *name, uint32_t type) {
    uint32_t id = 0;
    must(keel_table_add_column(table, KEEL_TEXT(name), type, &id));
    return id;
}

static uint32_t state(KeelMachine machine, const char *name) {
    uint32_t id = 0;
    must(keel_machine_find_state(machine, KEEL_TEXT(name), &id));
    return id;
}

static void load_knowledge(Game *game, int with_mod) {
    KeelPipeline pipeline = 0;
    must(keel_pipeline_create(NULL, &pipeline));
    must(keel_pipeline_add_path(pipeline, KEEL_TEXT("examples/data")));
    if (with_mod) must(keel_pipeline_add_path(pipeline, KEEL_TEXT("examples/mods/horse-lords")));
    must(keel_pipeline_build(pipeline, 0, &game->knowledge));
    must(keel_pipeline_destroy(pipeline));
}

static void load_map(Game *game) {
    KeelTable provinces = 0, countries = 0;
    KEEL_STRUCT(KeelMapOptions, options);
    KEEL_STRUCT(KeelProfileOptions, by_land);
    options.knowledge = game->knowledge;
    options.lengths_from_centres = 1;
    must(keel_map_load_path(KEEL_TEXT("examples/map"), &options, 0, &game->map));

    by_land.terrain_costs = 1;
    must(keel_profile_add(game->map, KEEL_TEXT("Land"), &by_land, &game->by_land));
    must(keel_profile_set_charge(game->map, game->by_land, KEEL_BASIS_FLAG_SET, KEEL_PROVINCE_FLAG_WATER,
                                 KEEL_CHARGE_BLOCKED));

    must(keel_map_get_tables(game->map, &provinces, &countries));
    game->provinces.table = provinces;
    must(keel_table_find_column(provinces, KEEL_TEXT("Owner"), &game->provinces.owner));
    must(keel_table_find_column(provinces, KEEL_TEXT("Development"), &game->provinces.development));
    game->provinces.yield = column(provinces, "Yield", KEEL_COLUMN_FIXED);
    game->provinces.tax = column(provinces, "Tax", KEEL_COLUMN_FIXED);

    game->countries.table = countries;
    game->countries.gold = column(countries, "Gold", KEEL_COLUMN_FIXED);
    game->countries.tax_rate = column(countries, "TaxRate", KEEL_COLUMN_FIXED);
    game->countries.income = column(countries, "Income", KEEL_COLUMN_FIXED);
    game->countries.upkeep = column(countries, "Upkeep", KEEL_COLUMN_FIXED);
    game->countries.unit = column(countries, "Unit", KEEL_COLUMN_BEING);
    game->countries.armies = column(countries, "Armies", KEEL_COLUMN_INT32);
    game->countries.player = column(countries, "Player", KEEL_COLUMN_INT64);
}

static void create_armies(Game *game) {
    KeelMachine machine = 0;
    KeelTable armies = 0;
    uint32_t being = 0;
    must(keel_knowledge_find_being(game->knowledge, KEEL_TEXT("ArmyAI"), &being));
    must(keel_machine_create_from_knowledge(game->knowledge, being, 0, &machine));
    must(keel_population_create(&machine, 1, &game->population));
    must(keel_population_find_event(game->population, KEEL_TEXT("Ordered"), &game->mind.ordered));
    game->mind.plan = state(machine, "Plan");
    game->mind.march = state(machine, "March");
    game->mind.siege = state(machine, "Siege");
    game->mind.conquer = state(machine, "Conquer");
    game->mind.retreat = state(machine, "Retreat");
    game->mind.muster = state(machine, "Muster");
    must(keel_machine_destroy(machine));

    must(keel_population_get_table(game->population, &armies));
    game->armies.table = armies;
    game->armies.country = column(armies, "Country", KEEL_COLUMN_ROW);
    game->armies.province = column(armies, "Province", KEEL_COLUMN_ROW);
    game->armies.goal = column(armies, "Goal", KEEL_COLUMN_ROW);
    game->armies.host = column(armies, "Host", KEEL_COLUMN_INT32);
    game->armies.unit = column(armies, "Unit", KEEL_COLUMN_BEING);
    game->armies.men = column(armies, "Men", KEEL_COLUMN_INT32);
    game->armies.full_men = column(armies, "FullMen", KEEL_COLUMN_INT32);
    game->armies.attack = column(armies, "Attack", KEEL_COLUMN_FIXED);
    game->armies.speed = column(armies, "Speed", KEEL_COLUMN_FIXED);
    game->armies.progress = column(armies, "Progress", KEEL_COLUMN_FIXED);
    game->armies.strength = column(armies, "Strength", KEEL_COLUMN_SIGNAL);
    game->armies.marching = column(armies, "Marching", KEEL_COLUMN_SIGNAL);
    game->armies.at_home = column(armies, "AtHome", KEEL_COLUMN_SIGNAL);
}

void setup_parts(Game *game, int with_mod) {
    load_knowledge(game, with_mod);
    load_map(game);
    create_armies(game);
}

static void set_yields(const Game *game) {
    KeelFixed yields[MOST_PROVINCES];
    uint32_t provinces[MOST_PROVINCES];
    size_t count = 0;
    must(keel_map_list_provinces(game->map, provinces, MOST_PROVINCES, &count));
    for (size_t index = 0; index < count; index++) {
        char terrain[64];
        uint32_t being = 0, id = province_info(game->map, provinces[index]).terrain;
        must(keel_map_get_name(game->map, KEEL_MAP_NAME_TERRAIN, id, terrain, sizeof terrain, NULL));
        must(keel_knowledge_find_being(game->knowledge, KEEL_TEXT(terrain), &being));
        yields[index] = fixed_of(game->knowledge, being, "Harvest.Yield");
    }
    write_column(game->provinces.table, game->provinces.yield, KEEL_TYPE_FIXED, yields, count);
}

void setup_start(const Game *game) {
    KeelKnowledge knowledge = game->knowledge;
    KeelTable countries = game->countries.table;
    set_yields(game);
    for (uint32_t country = 1; country <= map_info(game->map).country_count; country++) {
        KeelCountryInfo info = country_info(game->map, country);
        KeelFixed gold = fixed_of(knowledge, info.being, "Economy.Gold");
        KeelFixed tax_rate = fixed_of(knowledge, info.being, "Economy.TaxRate");
        uint32_t unit = 0;
        must(keel_knowledge_get_ref(knowledge, info.being, field(knowledge, "Levy.Unit"), &unit));
        set_cell(countries, game->countries.gold, country, KEEL_TYPE_FIXED, gold);
        set_cell(countries, game->countries.tax_rate, country, KEEL_TYPE_FIXED, tax_rate);
        set_cell(countries, game->countries.unit, country, KEEL_TYPE_I64, unit);
        economy_raise_army(game, country, info.capital);
        economy_raise_army(game, country, info.capital);
    }
}
