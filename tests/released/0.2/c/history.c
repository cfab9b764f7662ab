/* A world's history, a fork of it, and its tables as a debugging tool reads them. */
#include "client.h"

static KeelRuleValue answer[4096];
#define TO_ANSWER answer, sizeof answer / sizeof *answer, NULL
#define NO_ARGUMENTS NULL, 0, 0

static int64_t number(const KeelRuleValue *map, const char *key) { return keel_rule_value_find(map, key)->number; }

static const char *text(const KeelRuleValue *map, const char *key) {
    return keel_rule_value_text(keel_rule_value_find(map, key));
}

static void explain_and_rewind(Peer game) {
    int64_t start = 0;
    OK(keel_world_get_history_start(game.world, &start));
    SAY("start with no history", start);
    OK(keel_world_keep_history(game.world, 100));
    tick(game, 4);
    say_hash("before", game);
    tick(game, 4);
    say_hash("after", game);
    OK(keel_world_explain_cell(game.world, KEEL_TEXT("houses[1].purse"), NO_ARGUMENTS, TO_ANSWER));
    const KeelRuleValue *writes = keel_rule_value_find(answer, "writes");
    CHECK(writes->count > 0);
    for (size_t index = 0; index < writes->count; index++) {
        const KeelRuleValue *write = keel_rule_value_item(writes, index);
        printf("%s ", text(write, "kind"));
        SAY(text(write, "name"), number(write, "tick"), number(write, "line"), number(write, "after"));
    }
    OK(keel_world_rewind(game.world, world_info(game.world).hashed_tick - 4));
    finish_pass(game);
    say_hash("rewound", game);
    tick(game, 4);
    say_hash("played again", game);
}

static void play_a_fork(Peer game) {
    Peer fork = {0, 0};
    OK(keel_world_fork(game.world, 0, &fork.runtime, &fork.world));
    tick(fork, 10);
    say_hash("the fork", fork);
    say_hash("its parent", game);
    OK(keel_runtime_destroy(fork.runtime));
    tick(game, 10);
    say_hash("its parent, as far on", game);
}

static void read_tables(Peer game) {
    OK(keel_world_list_tables(game.world, TO_ANSWER));
    for (size_t index = 0; index < answer->count; index++) {
        const KeelRuleValue *table = keel_rule_value_item(answer, index);
        SAY(text(table, "name"), number(table, "rows"));
    }
    OK(keel_world_read_page(game.world, KEEL_TEXT("farms"), KEEL_TEXT("id > 1"), KEEL_TEXT("-hands"), 0, 2, TO_ANSWER));
    const KeelRuleValue *rows = keel_rule_value_find(answer, "rows");
    SAY("matches, rows, first id", number(answer, "matches"), (int64_t)rows->count,
        number(keel_rule_value_item(rows, 0), "id"));
}

int main(void) {
    const KeelKnowledge knowledge = build_realm(NULL);
    const Peer game = open_peer(knowledge);
    tick(game, 1);
    explain_and_rewind(game);
    play_a_fork(game);
    read_tables(game);
    return keel_runtime_destroy(game.runtime) || keel_knowledge_destroy(knowledge);
}
