/* A game of rules with every kind of state, played anew, from its baked file, its save and its replay, and under a
 * later version of its rules. */
#include "client.h"

enum { SAVED_TICK = 14, MORE_TICKS = 30 };

static KeelRuleValue answer[4096];
#define TO_ANSWER answer, sizeof answer / sizeof *answer, NULL
#define NO_ARGUMENTS NULL, 0, 0

/* A list or a map prints its count, and its parts follow it. */
static void say_value(const char *label, const KeelRuleValue *value) {
    printf("%s:", label);
    for (const KeelRuleValue *end = keel_rule_value_next(value); value < end;) {
        const int has_parts = value->kind == KEEL_RULE_LIST || value->kind == KEEL_RULE_MAP;
        if (has_parts) printf(" [%" PRIu32 "]", value->count);
        if (value->kind == KEEL_RULE_TEXT) printf(" \"%s\"", keel_rule_value_text(value));
        if (!has_parts && value->kind != KEEL_RULE_TEXT) printf(" %" PRIu32 ":%" PRId64, value->kind, value->number);
        value = has_parts ? value + 1 : keel_rule_value_next(value);
    }
    printf("\n");
}

/* Explanations may gain keys, so only single ones are printed. */
static void say_key(const char *key) { say_value(key, keel_rule_value_find(answer, key)); }

static void say_query(Peer game, const char *formula) {
    OK(keel_world_query(game.world, KEEL_TEXT(formula), NO_ARGUMENTS, TO_ANSWER));
    say_value(formula, answer);
}

static void print_game(Peer game, const char *how) {
    static const char *const FORMULAS[] = {"each(h in houses: h.purse)",
                                           "houses[1].store",
                                           "each(f in farms: f.crop)",
                                           "each(f in farms: size(f.works))",
                                           "each(c in cows: c.place)",
                                           "size(Levy)",
                                           "size(news)",
                                           "began",
                                           "provinces[3].grain",
                                           "provinces[3].motto"};
    printf("\n");
    say_hash(how, game);
    for (size_t index = 0; index < sizeof FORMULAS / sizeof *FORMULAS; index++)
        say_query(game, FORMULAS[index]);
}

static void raise_barn(Peer game, uint64_t at, uint32_t farm) {
    const KeelArgument arguments[] = {keel_argument(NULL, KEEL_RULE_ROW, farm), keel_text_argument(NULL, "Barn")};
    const KeelCommand command = {sizeof command, 0, at, 1, 0};
    OK(keel_world_submit_action(game.world, &command, KEEL_TEXT("Raise"), arguments, 2, sizeof *arguments, NULL));
}

/* Leaves an action, a call, a choice and a timed modifier waiting. */
static Peer play_opening(KeelKnowledge knowledge) {
    const Peer game = open_peer(knowledge);
    tick(game, SAVED_TICK - 2);
    OK(keel_world_execute(game.world,
                          KEEL_TEXT("houses[1].purse += 90; apply @Blight to farms[2] for 9 ticks\n"
                                    "after 7 ticks do Finish(farms[2], @Barn); ask Levy(farms[1]) of houses[1]\n"
                                    "return [size(farms), size(cows)]"),
                          NO_ARGUMENTS));
    OK(keel_last_result(TO_ANSWER));
    raise_barn(game, SAVED_TICK + 5, 1);
    tick(game, 2);
    return game;
}

static void play_ending(Peer game) {
    raise_barn(game, SAVED_TICK + 9, 2);
    tick(game, MORE_TICKS);
}

static void store(KeelKnowledge knowledge) {
    static File baked;
    const Peer game = play_opening(knowledge);
    OK(keel_knowledge_bake(knowledge, baked.data, sizeof baked.data, &baked.size));
    write_file("realm.keel", &baked);
    OK(keel_world_save_path(game.world, KEEL_TEXT("realm.keelsave"), 0, "Spring", 6));
    OK(keel_world_record(game.world, NULL, 0));
    finish_pass(game);
    play_ending(game);
    OK(keel_world_save_recording(game.world, KEEL_TEXT("realm.keelreplay")));
    finish_pass(game);
    OK(keel_runtime_destroy(game.runtime));
}

static void explain(Peer game) {
    const KeelArgument barn[] = {keel_argument(NULL, KEEL_RULE_ROW, 1), keel_text_argument(NULL, "Barn")};
    const KeelArgument translation = keel_text_argument("It costs {price}", "Trop cher");
    OK(keel_world_explain_action(game.world, 1, KEEL_TEXT("Raise"), barn, 2, sizeof *barn, TO_ANSWER));
    say_key("allowed");
    OK(keel_world_preview_action(game.world, 1, KEEL_TEXT("Raise"), barn, 2, sizeof *barn, TO_ANSWER));
    say_value("purse after",
              keel_rule_value_find(keel_rule_value_item(keel_rule_value_find(answer, "changes"), 0), "after"));
    OK(keel_world_preview(game.world, KEEL_TEXT("farms[1].hands += random(1, 6)"), NO_ARGUMENTS, TO_ANSWER));
    say_key("is_random");
    OK(keel_world_explain_stat(game.world, KEEL_TEXT("farms"), 2, KEEL_TEXT("crop"), TO_ANSWER));
    say_key("base");
    say_key("value");
    OK(keel_world_explain_rule(game.world, KEEL_TEXT("Reap"), 1, TO_ANSWER));
    say_key("fires");
    OK(keel_world_explain_machine(game.world, KEEL_TEXT("cows"), 1, KEEL_TEXT("mind"), TO_ANSWER));
    say_key("state");
    OK(keel_world_execute(game.world, KEEL_TEXT("houses[1].purse = 0"), NO_ARGUMENTS));
    OK(keel_world_set_translations(game.world, &translation, 1, sizeof translation));
    OK(keel_world_explain_action(game.world, 1, KEEL_TEXT("Raise"), barn, 2, sizeof *barn, TO_ANSWER));
    say_key("text");
    OK(keel_world_encode_action(game.world, KEEL_TEXT("Raise"), barn, 2, sizeof *barn, TO_TEXT));
    printf("an action's bytes: ");
    for (size_t index = 0; index < out.count; index++)
        printf("%02x", (unsigned char)out.text[index]);
    printf("\n");
}

static void read_in_bulk(Peer game) {
    int64_t crops[ROOM];
    float positions[ROOM];
    const KeelArray cells = keel_array(KEEL_TYPE_FIXED, crops, ROOM);
    uint32_t kind = 0;
    OK(keel_world_read_column(game.world, KEEL_TEXT("farms"), KEEL_TEXT("crop"), &cells, &kind, &out.count));
    say_numbers("crops", crops, out.count);
    OK(keel_world_read_positions(game.world, KEEL_TEXT("cows"), NULL, positions, ROOM, &out.count));
    SAY("kind, floats", kind, (int64_t)out.count);
    OK(keel_world_time_rules(game.world, 1));
    tick(game, 4);
    OK(keel_world_get_rule_profile(game.world, TO_ANSWER));
    for (size_t index = 0; index < answer->count; index++) {
        const KeelRuleValue *rule = keel_rule_value_item(answer, index);
        if (strcmp(keel_rule_value_text(keel_rule_value_find(rule, "name")), "Earn") == 0)
            say_value("runs of Earn", keel_rule_value_find(rule, "runs"));
    }
}

static void hear_an_event(KeelKnowledge knowledge) {
    const Peer game = open_peer(knowledge);
    KeelEvent events[ROOM];
    size_t count = 0;
    uint32_t sold = 0, has_rules = 0;
    KEEL_STRUCT(KeelGridInfo, grid);
    OK(keel_world_has_rules(game.world, &has_rules));
    OK(keel_world_resize_grid(game.world, KEEL_TEXT("fields"), 6, 5));
    OK(keel_world_get_grid(game.world, KEEL_TEXT("fields"), &grid));
    OK(keel_knowledge_find_event(knowledge, KEEL_TEXT("Sold"), &sold));
    SAY("rules, grid, kind of Sold", has_rules, grid.width, grid.height, grid.layout, sold);
    OK(keel_world_execute(game.world, KEEL_TEXT("emit Sold(farms[3], 2.5)"), NO_ARGUMENTS));
    tick(game, 1);
    OK(keel_world_drain_events(game.world, events, ROOM, sizeof *events, out.text, sizeof out.text, &count, NULL));
    for (size_t index = 0, at = 0; index < count; at += events[index++].payload_size) {
        if (events[index].kind != sold) continue;
        OK(keel_rule_value_read(out.text + at, events[index].payload_size, TO_ANSWER));
        say_value("Sold", answer);
    }
    OK(keel_runtime_destroy(game.runtime));
}

static void load_under_later_rules(KeelKnowledge old, KeelKnowledge later) {
    static File save;
    const Peer loaded = open_peer(later), live = open_peer(old);
    read_file("realm.keelsave", &save);
    OK(keel_world_list_additions(loaded.world, save.data, save.size, TO_TEXT));
    SAY("fame is new", strstr(out.text, "fame") != NULL);
    OK(keel_world_list_data_changes(loaded.world, save.data, save.size, TO_TEXT));
    SAY("the mod is new", strstr(out.text, "fame") != NULL);
    OK(keel_world_load_bytes(loaded.world, save.data, save.size, 0));
    finish_pass(loaded);
    tick(loaded, 3);
    say_hash("loaded under later rules", loaded);
    say_query(loaded, "each(f in farms: f.fame)");

    OK(keel_world_load_bytes(live.world, save.data, save.size, 0));
    finish_pass(live);
    OK(keel_world_list_reload_losses(live.world, later, TO_TEXT));
    SAY("losses of a reload", (int64_t)out.count);
    OK(keel_world_reload(live.world, later, 0, 0));
    tick(live, 3);
    say_hash("reloaded", live);
    OK(keel_runtime_destroy(loaded.runtime));
    OK(keel_runtime_destroy(live.runtime));
}

int main(int count, char **arguments) {
    const KeelKnowledge built = build_realm(NULL), later = build_realm("patches");
    KeelKnowledge opened = 0;
    uint64_t request = 0;
    Peer game;
    if (is_storing(count, arguments)) store(built);
    OK(keel_knowledge_open_path(KEEL_TEXT("realm.keel"), &opened));

    game = play_opening(built);
    say_value("executed", answer);
    print_game(game, "A new game");
    play_ending(game);
    print_game(game, "Its end");
    OK(keel_runtime_destroy(game.runtime));

    game = open_peer(opened);
    OK(keel_world_load_path(game.world, KEEL_TEXT("realm.keelsave"), 0));
    OK(keel_last_request(&request));
    finish_pass(game);
    print_game(game, "The stored save");
    SAY("has a request's id", request != 0);
    play_ending(game);
    say_hash("Its end", game);

    OK(keel_world_load_path(game.world, KEEL_TEXT("realm.keelreplay"), KEEL_LOAD_REPLAY));
    tick(game, MORE_TICKS);
    say_hash("The stored replay", game);
    SAY("first desync", (int64_t)world_info(game.world).first_desync);

    OK(keel_world_load_path(game.world, KEEL_TEXT("realm.keelsave"), 0));
    finish_pass(game);
    explain(game);
    read_in_bulk(game);
    OK(keel_runtime_destroy(game.runtime));
    hear_an_event(built);
    load_under_later_rules(built, later);
    return keel_knowledge_destroy(built) || keel_knowledge_destroy(later) || keel_knowledge_destroy(opened);
}
