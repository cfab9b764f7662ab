/* State machines, over the caller's arrays and in a population. */
#include "client.h"

enum { AGENTS = 3, WORDS = 4 };

/* Takes away the state Flee, and the transitions that read signals. */
static const char *const PATCH = "{\"Guard\": {\"StateGroup\": {\"states\": {\"Flee\": null}, \"transitions\": null}}}";

static KeelMachine bake(KeelKnowledge knowledge) {
    KeelMachine machine = 0;
    OK(keel_knowledge_check_machines(knowledge, 0));
    OK(keel_machine_create_from_knowledge(knowledge, being(knowledge, "Guard"), 0, &machine));
    return machine;
}

static uint32_t state(KeelMachine machine, const char *name) {
    uint32_t id = 0;
    OK(keel_machine_find_state(machine, KEEL_TEXT(name), &id));
    return id;
}

static void print_changes(const KeelStateChange *changes, size_t count) {
    for (const KeelStateChange *it = changes; it < changes + count; it++)
        SAY("change", it->agent, it->from_state, it->to_state, it->transition, (int64_t)it->score);
}

static void print_reasons(const KeelReason *reasons, size_t count) {
    for (const KeelReason *it = reasons; it < reasons + count; it++)
        SAY("reason", it->kind, it->transition, it->source_state, it->subject, it->outcome, it->rival, it->comparison,
            (int64_t)it->value, (int64_t)it->operand);
}

static void describe(KeelMachine machine) {
    uint32_t fear = 0, noise = 0;
    size_t exits = 0;
    KEEL_STRUCT(KeelMachineInfo, info);
    KEEL_STRUCT(KeelStateInfo, patrol);
    OK(keel_machine_get_info(machine, &info));
    CHECK(info.timer_words <= WORDS && info.history_words <= WORDS);
    SAY("machine", info.state_count, info.signal_count, info.event_count, info.transition_count, info.default_state,
        info.start_state, info.depth, (int64_t)info.tier_score);
    TEXT("group", keel_machine_get_text(machine, KEEL_MACHINE_TEXT_GROUP_ID, TO_TEXT));
    OK(keel_machine_find_signal(machine, KEEL_TEXT("fear"), &fear));
    OK(keel_machine_find_event(machine, KEEL_TEXT("noise"), &noise));
    SAY("ids", state(machine, "hunt"), fear, noise);
    TEXT("state", keel_machine_get_state_name(machine, info.start_state, TO_TEXT));
    TEXT("signal", keel_machine_get_signal_name(machine, fear, TO_TEXT));
    TEXT("event", keel_machine_get_event_name(machine, noise, TO_TEXT));
    OK(keel_machine_get_state_info(machine, state(machine, "Patrol"), &patrol));
    SAY("patrol", patrol.parent, patrol.initial, patrol.history, patrol.depth);
    IDS("exits and entries", keel_machine_list_exits_and_entries(machine, state(machine, "Look"),
                                                                 state(machine, "Hunt"), 0, TO_IDS, &exits));
    SAY("exits", (int64_t)exits);
}

static void step_arrays(KeelMachine machine, KeelMachine patched) {
    const float ranges[AGENTS] = {30, 5, 15};
    const int32_t fears[AGENTS] = {0, 0, 9};
    const uint32_t events[AGENTS] = {1, 0, 0};
    const KeelArray signals[] = {keel_array(KEEL_TYPE_F32, ranges, AGENTS), keel_array(KEEL_TYPE_I32, fears, AGENTS)};
    uint32_t states[AGENTS] = {0}, timers[AGENTS][WORDS] = {{0}}, history[AGENTS][WORDS] = {{0}};
    KeelStateChange changes[AGENTS];
    KeelReason reasons[32];
    KEEL_STRUCT(KeelAgents, agents);
    agents.count = AGENTS;
    agents.timer_words = agents.history_words = WORDS;
    agents.event_words = 1;
    agents.states = states;
    agents.signals = signals;
    agents.signal_count = 2;
    agents.timers = timers[0];
    agents.history = history[0];
    agents.events = events;
    OK(keel_machine_step(machine, &agents, 1, changes, AGENTS, sizeof changes[0], &out.count));
    print_changes(changes, out.count);
    agents.events = NULL;
    OK(keel_machine_explain(machine, &agents, 0, 3, reasons, 32, sizeof reasons[0], &out.count));
    print_reasons(reasons, out.count);
    OK(keel_machine_explain_text(machine, &agents, 0, 3, TO_TEXT));
    SAY("the text names Walk", strstr(out.text, "Walk") != NULL);
    OK(keel_machine_migrate(patched, &agents, machine, &agents, changes, AGENTS, sizeof changes[0], &out.count));
    print_changes(changes, out.count);
    say_ids("migrated", states, AGENTS);
}

static void step_population(KeelMachine machine, KeelKnowledge patch) {
    const uint32_t first = 1, second = 2, fourth = 4, fifth = 5;
    KeelPopulation guards = 0;
    KeelTable table = 0;
    KeelMachine running = 0;
    KeelStateChange changes[8];
    KeelReason reasons[32];
    uint32_t range = 0, noise = 0;
    size_t moved = 0;
    KEEL_STRUCT(KeelPopulationInfo, info);
    OK(keel_population_create(&machine, 1, &guards));
    OK(keel_population_get_table(guards, &table));
    OK(keel_table_find_column(table, KEEL_TEXT("Range"), &range));
    OK(keel_population_find_event(guards, KEEL_TEXT("Noise"), &noise));
    OK(keel_population_spawn(guards, 5, NULL));
    OK(keel_population_despawn(guards, &second, 1));
    set_cell(table, range, first, 30);
    OK(keel_population_send_event(guards, noise, &first, 1));
    OK(keel_population_set_viable(guards, 0, state(machine, "Hunt"), &fifth, 1, 0));
    OK(keel_population_explain(guards, 0, fifth, 1, reasons, 32, sizeof reasons[0], &out.count));
    print_reasons(reasons, out.count);
    OK(keel_population_explain_text(guards, 0, fifth, 1, TO_TEXT));
    SAY("the text names Hunt", strstr(out.text, "Hunt") != NULL);
    OK(keel_population_step(guards, 1));
    OK(keel_population_list_changes(guards, 0, changes, 8, sizeof changes[0], &out.count));
    print_changes(changes, out.count);
    OK(keel_population_set_state(guards, 0, state(machine, "Flee"), &fourth, 1));
    IDS("states", keel_population_get_states(guards, 0, KEEL_ALL_ROWS, TO_IDS));
    IDS("on patrol", keel_population_list_agents_in(guards, 0, state(machine, "Patrol"), TO_IDS));
    OK(keel_population_reload(guards, patch, 0, &moved));
    say_column(table, "Guard.state", KEEL_TYPE_I64);
    OK(keel_population_get_info(guards, &info));
    OK(keel_machine_create_from_population(guards, 0, &running));
    SAY("reloaded", (int64_t)moved, info.agent_count, info.machine_count,
        keel_machine_find_state(running, KEEL_TEXT("Flee"), &noise));
    OK(keel_machine_destroy(running));
    OK(keel_population_destroy(guards));
}

int main(void) {
    const KeelKnowledge knowledge = build_knowledge(NULL), patch = build_knowledge(PATCH);
    const KeelMachine machine = bake(knowledge), patched = bake(patch);
    describe(machine);
    step_arrays(machine, patched);
    step_population(machine, patch);
    return keel_machine_destroy(machine) || keel_machine_destroy(patched) || keel_knowledge_destroy(knowledge) ||
           keel_knowledge_destroy(patch);
}
