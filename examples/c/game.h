/* Eight Crowns, the sample game. examples/README.md states its rules. */
#ifndef EIGHT_CROWNS_GAME_H
#define EIGHT_CROWNS_GAME_H

#include <keel.h>

enum { MOST_PROVINCES = 1024, MOST_ARMIES = 256, TICKS_A_YEAR = 24 * 365 };

/* The kinds of command. Each carries two little-endian 32-bit numbers. */
enum { CLAIM_COUNTRY = 1, MOVE_ARMY = 2, DEVELOP_PROVINCE = 3 };

typedef struct Order {
    uint64_t tick;
    uint32_t kind;
    uint32_t arguments[2];
} Order;

typedef struct Game Game;

/* Handles and ids, which are looked up once. Everything that changes lives in Keel's tables. */
struct Game {
    KeelKnowledge knowledge;
    KeelRuntime runtime;
    KeelWorld world;
    KeelClock clock;
    KeelMap map;
    KeelPopulation population;
    uint32_t by_land;
    struct {
        KeelTable table;
        uint32_t owner, development, yield, tax;
    } provinces;
    struct {
        KeelTable table;
        uint32_t gold, tax_rate, income, upkeep, unit, armies, player;
    } countries;
    struct {
        KeelTable table;
        uint32_t country, province, goal, host, unit, men, full_men, attack, speed, progress;
        uint32_t strength, marching, at_home;
    } armies;
    struct {
        uint32_t plan, march, siege, conquer, retreat, muster, ordered;
    } mind;
    struct {
        uint32_t economy, war, chronicle;
    } subsystems;
    /* The chronicle's own state, to show how a subsystem saves and hashes bytes. */
    uint64_t conquests;
    /* Sees every step after the game has run it. */
    void (*watch)(Game *game, const KeelStep *step);
};

/* game.c */
void game_open(Game *game, int with_mod);
void game_pull(Game *game);
void game_frame(Game *game, uint64_t nanoseconds);
void game_close(Game *game);
void game_submit(const Game *game, uint32_t player, const Order *order);
/* What player 1 does in the scripted game. */
enum { SCRIPTED_ORDERS = 3 };
Order game_scripted_order(const Game *game, size_t index);

/* setup.c */
void setup_parts(Game *game, int with_mod);
void setup_start(const Game *game);

/* economy.c */
void economy_month(const Game *game);
void economy_command(const Game *game, uint32_t kind, uint32_t player, const uint32_t arguments[2]);
void economy_raise_army(const Game *game, uint32_t country, uint32_t province);

/* war.c */
void war_day(const Game *game);
void war_command(const Game *game, uint32_t kind, uint32_t player, const uint32_t arguments[2]);

#endif
