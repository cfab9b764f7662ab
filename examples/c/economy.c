/* Taxes, upkeep and new armies, once a month; and the commands that spend gold or claim a country. */
#include "calls.h"
#include "game.h"

enum { UPKEEP = 3, MOST_GOLD = 2000, PROVINCES_AN_ARMY = 15, DEVELOPMENT_PRICE = 50, MOST_DEVELOPMENT = 30 };

void economy_raise_army(const Game *game, uint32_t country, uint32_t province) {
    KeelTable armies = game->armies.table;
    uint32_t army = 0, unit = (uint32_t)get_cell(game->countries.table, game->countries.unit, country, KEEL_TYPE_I64);
    int64_t men = 0;
    must(keel_knowledge_get_int(game->knowledge, unit, field(game->knowledge, "Troops.Men"), &men));
    must(keel_population_spawn(game->population, 1, &army));
    set_cell(armies, game->armies.country, army, KEEL_TYPE_I64, country);
    set_cell(armies, game->armies.province, army, KEEL_TYPE_I64, province);
    set_cell(armies, game->armies.unit, army, KEEL_TYPE_I64, unit);
    set_cell(armies, game->armies.men, army, KEEL_TYPE_I64, men);
    set_cell(armies, game->armies.full_men, army, KEEL_TYPE_I64, men);
    set_cell(armies, game->armies.attack, army, KEEL_TYPE_FIXED, fixed_of(game->knowledge, unit, "Troops.Attack"));
    set_cell(armies, game->armies.speed, army, KEEL_TYPE_FIXED, fixed_of(game->knowledge, unit, "Troops.Speed"));
}

/* Takes the price from the country's gold, if it has that much. */
static int pay(const Game *game, uint32_t country, KeelFixed price) {
    KeelFixed gold = get_cell(game->countries.table, game->countries.gold, country, KEEL_TYPE_FIXED);
    if (gold < price) return 0;
    set_cell(game->countries.table, game->countries.gold, country, KEEL_TYPE_FIXED, gold - price);
    return 1;
}

/* The whole map's economy, with no loop over provinces. */
static void settle_accounts(const Game *game) {
    KeelTable provinces = game->provinces.table, countries = game->countries.table;
    uint32_t tax = game->provinces.tax, gold = game->countries.gold, upkeep = game->countries.upkeep;
    must(keel_table_gather(provinces, tax, game->provinces.owner, countries, game->countries.tax_rate));
    must(keel_table_compute(provinces, tax, KEEL_OPERATION_MULTIPLY, COLUMN(tax), COLUMN(game->provinces.yield)));
    must(keel_table_compute(provinces, tax, KEEL_OPERATION_MULTIPLY, COLUMN(tax), COLUMN(game->provinces.development)));
    must(keel_table_sum_by(countries, game->countries.income, provinces, game->provinces.owner, COLUMN(tax)));

    must(keel_table_sum_by(countries, game->countries.armies, game->armies.table, game->armies.country, WHOLE(1)));
    must(keel_table_compute(countries, upkeep, KEEL_OPERATION_MULTIPLY, COLUMN(game->countries.armies), WHOLE(UPKEEP)));
    must(keel_table_compute(countries, gold, KEEL_OPERATION_ADD, COLUMN(gold), COLUMN(game->countries.income)));
    must(keel_table_compute(countries, gold, KEEL_OPERATION_SUBTRACT, COLUMN(gold), COLUMN(upkeep)));
    must(keel_table_clamp(countries, gold, WHOLE(0), WHOLE(MOST_GOLD)));
}

void economy_month(const Game *game) {
    settle_accounts(game);
    for (uint32_t country = 1; country <= map_info(game->map).country_count; country++) {
        KeelCountryInfo info = country_info(game->map, country);
        int64_t armies = get_cell(game->countries.table, game->countries.armies, country, KEEL_TYPE_I64);
        uint32_t unit = (uint32_t)get_cell(game->countries.table, game->countries.unit, country, KEEL_TYPE_I64);
        if (province_info(game->map, info.capital).owner == country && armies <= info.owned_count / PROVINCES_AN_ARMY &&
            pay(game, country, fixed_of(game->knowledge, unit, "Troops.Cost"))) {
            economy_raise_army(game, country, info.capital);
        }
    }
}

/* A command comes from a player, perhaps over a network, so one that makes no sense is passed over. */
void economy_command(const Game *game, uint32_t kind, uint32_t player, const uint32_t arguments[2]) {
    KeelTable countries = game->countries.table;
    uint32_t subject = arguments[0];
    KEEL_STRUCT(KeelProvinceInfo, province);
    if (kind == CLAIM_COUNTRY && subject >= 1 && subject <= map_info(game->map).country_count &&
        get_cell(countries, game->countries.player, subject, KEEL_TYPE_I64) == 0) {
        set_cell(countries, game->countries.player, subject, KEEL_TYPE_I64, player);
    } else if (kind == DEVELOP_PROVINCE && keel_map_get_province_info(game->map, subject, &province) == KEEL_OK &&
               province.owner != 0 && province.development < MOST_DEVELOPMENT &&
               get_cell(countries, game->countries.player, province.owner, KEEL_TYPE_I64) == player &&
               pay(game, province.owner, KEEL_FIXED(DEVELOPMENT_PRICE))) {
        must(keel_map_set_province(game->map, subject, KEEL_PROVINCE_DEVELOPMENT, province.development + 1));
    }
}
