/* Subsystems, worlds, game modes and events, shown by the order of their steps. */
#include "client.h"

enum { EVENT_HORN = KEEL_EVENT_FIRST_OF_GAME };

static KeelRuntime runtime;
/* The subsystem that fails its next step, or zero. */
static uint32_t failing;

static int is_known(uint32_t kind) {
    return kind <= KEEL_STEP_SAVE || (kind >= KEEL_STEP_LOAD && kind <= KEEL_STEP_PLAYER_LEAVE) ||
           (kind >= KEEL_STEP_FAILED && kind <= KEEL_STEP_WORLD_DESTROYED);
}

/* Prints each step as KIND/SUBSYSTEM, and its id and subject if it has them. */
static void pull(const char *label) {
    KEEL_STRUCT(KeelStep, step);
    printf("%s:", label);
    for (OK(keel_runtime_next(runtime, &step)); step.kind != KEEL_STEP_NONE; OK(keel_runtime_next(runtime, &step))) {
        if (!is_known(step.kind)) continue;
        printf(" %" PRIu32 "/%" PRIu32, step.kind, step.subsystem);
        if (step.id != 0 || step.subject != 0) printf("(%" PRIu32 ",%" PRIu32 ")", step.id, step.subject);
        if (step.flags != 0) printf("+%" PRIu32, step.flags);
        if (step.kind == KEEL_STEP_FAILED) printf("!%" PRId32, step.status);
        if (failing != 0 && step.subsystem == failing) {
            OK(keel_step_fail(runtime, KEEL_TEXT("on purpose")));
            failing = 0;
        }
    }
    printf("\n");
}

static uint32_t add(const char *name, uint32_t global, uint32_t start, uint32_t steps, const char *needs) {
    const uint32_t horn = EVENT_HORN;
    const KeelSubsystemOptions options = {sizeof options, global, start, steps, KEEL_TEXT(needs), &horn, !global};
    uint32_t id = 0;
    OK(keel_subsystem_add(runtime, KEEL_TEXT(name), &options, &id));
    return id;
}

static uint32_t state_of(uint32_t subsystem, KeelWorld world) {
    uint32_t state = 0;
    OK(keel_subsystem_get_state(runtime, subsystem, world, &state));
    return state;
}

static void use_subsystems(KeelWorld world) {
    const uint32_t weather = add("Weather", 0, KEEL_START_ON_DEMAND, KEEL_WANT_TICK, "Economy");
    uint32_t economy = 0;
    OK(keel_subsystem_find(runtime, KEEL_TEXT("economy"), &economy));
    TEXT("name", keel_subsystem_get_name(runtime, economy, TO_TEXT));
    failing = weather;
    OK(keel_subsystem_start(runtime, weather, world));
    pull("a start that fails");
    SAY("states", state_of(economy, world), state_of(weather, world));
    OK(keel_subsystem_start(runtime, weather, world));
    pull("a start");
    IDS("order", keel_runtime_list_subsystems(runtime, TO_IDS));
    SAY("needed", keel_subsystem_remove(runtime, economy));
    OK(keel_subsystem_remove(runtime, weather));
    pull("removed");
}

static void use_ticks(KeelWorld world) {
    const KeelCommand late = {sizeof late, 5, 2, 9, 0}, early = {sizeof early, 6, 2, 3, 0};
    KEEL_STRUCT(KeelCommand, stamp);
    KEEL_STRUCT(KeelEvent, horn);
    KEEL_STRUCT(KeelStep, step);
    KEEL_STRUCT(KeelRuntimeInfo, info);
    horn.kind = EVENT_HORN;
    horn.subject = 4;
    OK(keel_world_submit(world, &late, NULL, 0, NULL));
    OK(keel_world_submit(world, &early, NULL, 0, NULL));
    OK(keel_world_emit(world, &horn, "toot", 4));
    OK(keel_runtime_begin_phase(runtime, KEEL_STEP_ON_UPDATE, 100000000));
    pull("a frame");
    stamp.kind = 7;
    OK(keel_world_submit(world, &stamp, NULL, 0, &stamp));
    SAY("stamp", (int64_t)stamp.tick, stamp.sequence, keel_world_submit(world, &late, NULL, 0, NULL));
    OK(keel_world_apply_commands(world));
    pull("applied early");
    OK(keel_world_set_self_test(world, 1));
    OK(keel_world_begin_ticks(world, 1));
    pull("a self-test");
    OK(keel_world_set_self_test(world, 0));

    OK(keel_runtime_begin_phase(runtime, KEEL_STEP_ON_UPDATE, 0));
    OK(keel_runtime_next(runtime, &step));
    OK(keel_runtime_get_info(runtime, &info));
    SAY("in a pass", info.in_pass, keel_world_begin_ticks(world, 1));
    OK(keel_runtime_abort(runtime));
    pull("aborted");
}

static void use_players(KeelWorld world) {
    KEEL_STRUCT(KeelReplication, replication);
    OK(keel_world_join(world, 8));
    OK(keel_world_set_mode(world, KEEL_TEXT("Lobby")));
    OK(keel_world_join(world, 2));
    pull("a mode");
    TEXT("mode", keel_world_get_mode(world, TO_TEXT));
    IDS("players", keel_world_list_players(world, TO_IDS));
    OK(keel_world_set_state(world, 2, NULL, "ready", 5));
    TEXT("state", keel_world_get_state(world, 2, &replication, TO_TEXT));
    SAY("replication", replication.authority, (int64_t)replication.revision);
    OK(keel_world_leave(world, 8));
    pull("left");
}

static void print_events(KeelWorld world) {
    KeelEvent events[32];
    char payloads[16] = "";
    OK(keel_world_drain_events(world, events, 32, sizeof events[0], payloads, sizeof payloads - 1, &out.count, NULL));
    for (const KeelEvent *it = events; it < events + out.count; it++)
        if (it->kind == EVENT_HORN || it->kind == KEEL_EVENT_HOUR || it->kind == KEEL_EVENT_PLAYER_JOINED)
            SAY("event", it->kind, it->subject, it->payload_size, (int64_t)it->tick, it->before, it->after);
    printf("payloads: %s\n", payloads);
}

static void use_worlds(KeelWorld first) {
    KeelWorld second = 0, found = 0, worlds[4];
    KEEL_STRUCT(KeelRuntimeInfo, info);
    OK(keel_world_create(runtime, KEEL_TEXT("Battle"), NULL, NULL, &second));
    OK(keel_world_set_main(second));
    OK(keel_world_set_active(first, 0));
    OK(keel_runtime_begin_phase(runtime, KEEL_STEP_ON_UPDATE, 50000000));
    pull("another world");
    OK(keel_world_find(runtime, KEEL_TEXT("battle"), &found));
    TEXT("world", keel_world_get_name(found, TO_TEXT));
    OK(keel_runtime_list_worlds(runtime, worlds, 4, &out.count));
    OK(keel_runtime_get_info(runtime, &info));
    SAY("worlds", (int64_t)out.count, worlds[0] == first, info.main_world == second, world_info(first).active);
    OK(keel_world_destroy(second));
    pull("destroyed");
    SAY("stale", keel_world_set_main(second));
}

int main(void) {
    KeelWorld world = 0;
    OK(keel_runtime_create(&runtime));
    add("Army", 0, KEEL_START_AUTOMATIC, KEEL_WANT_COMMAND | KEEL_WANT_TICK | KEEL_WANT_ON_UPDATE, "Economy");
    add("Economy", 0, KEEL_START_AUTOMATIC, KEEL_WANT_HOUR, "Sound");
    add("Sound", 1, KEEL_START_AUTOMATIC, KEEL_WANT_ON_UPDATE, "WorldManager");
    OK(keel_runtime_start(runtime));
    OK(keel_world_create(runtime, KEEL_TEXT("Campaign"), NULL, NULL, &world));
    pull("started");
    use_subsystems(world);
    use_ticks(world);
    use_players(world);
    print_events(world);
    use_worlds(world);
    OK(keel_runtime_stop(runtime));
    pull("stopped");
    return keel_runtime_destroy(runtime);
}
