/* Corners that the docs describe: beings in a world with no knowledge, a part that a tick adopted, and a product that
 * falls just short of a whole number. Each prints its status, so a release that changes one declares only a line. */
#include "client.h"

static KeelRuntime runtime;
static KeelWorld world;
/* What the next tick adopts, or zero. */
static KeelTable newcomer;
static File file;

/* Gives the status of a step that failed, if one did. */
static KeelStatus pull(void) {
    KeelStatus status = KEEL_OK;
    KEEL_STRUCT(KeelStep, step);
    for (OK(keel_runtime_next(runtime, &step)); step.kind != KEEL_STEP_NONE; OK(keel_runtime_next(runtime, &step))) {
        if (step.kind == KEEL_STEP_FAILED) status = step.status;
        if (step.kind == KEEL_STEP_SAVED) OK(keel_step_read(runtime, file.data, sizeof file.data, &file.size));
        if (step.kind == KEEL_STEP_TICK && newcomer != 0) OK(keel_world_adopt(world, KEEL_TEXT("Newcomer"), newcomer));
    }
    return status;
}

static void open_world(KeelKnowledge knowledge) {
    uint32_t rules = 0;
    KEEL_STRUCT(KeelSubsystemOptions, subsystem);
    KEEL_STRUCT(KeelWorldOptions, options);
    subsystem.steps = KEEL_WANT_TICK;
    options.knowledge = knowledge;
    OK(keel_runtime_destroy(runtime));
    OK(keel_runtime_create(&runtime));
    OK(keel_subsystem_add(runtime, KEEL_TEXT("Rules"), &subsystem, &rules));
    OK(keel_runtime_start(runtime));
    OK(keel_world_create(runtime, KEEL_TEXT("Corner"), &options, NULL, &world));
    OK(pull());
}

static KeelTable one_cell(const char *name, uint32_t type, int64_t value) {
    KeelTable table = 0;
    OK(keel_table_create(&table));
    OK(keel_table_add_rows(table, 1, NULL));
    set_cell(table, add_column(table, name, type), 1, value);
    return table;
}

static void save_beings_as_numbers(KeelKnowledge knowledge, int store) {
    KeelTable units = one_cell("Unit", KEEL_COLUMN_BEING, being(knowledge, "Archer"));
    open_world(0);
    SAY("beings with no knowledge", keel_world_adopt(world, KEEL_TEXT("Units"), units));
    OK(keel_world_save(world, NULL, 0));
    OK(pull());
    if (store) write_file("numbers.keelsave", &file);

    units = one_cell("Unit", KEEL_COLUMN_BEING, 0);
    open_world(knowledge);
    OK(keel_world_adopt(world, KEEL_TEXT("Units"), units));
    OK(keel_world_load_path(world, KEEL_TEXT("numbers.keelsave"), 0));
    OK(pull());
    say_column(units, "Unit", KEEL_TYPE_I64);
}

static void adopt_in_a_tick(void) {
    KeelTable found = 0;
    open_world(0);
    newcomer = one_cell("Gold", KEEL_COLUMN_INT32, 5);
    OK(keel_world_snapshot(world, 1));
    OK(keel_world_begin_ticks(world, 1));
    OK(pull());
    newcomer = 0;
    OK(keel_world_restore(world, 1));
    OK(pull());
    SAY("a tick's part after a rollback", keel_world_find_part(world, KEEL_TEXT("Newcomer"), &found));
}

static void multiply(void) {
    const KeelTable table = one_cell("100 times 1.2", KEEL_COLUMN_INT32, 100);
    const KeelOperand cell = {sizeof cell, KEEL_OPERAND_COLUMN, 1};
    KeelOperand factor = {sizeof factor, KEEL_OPERAND_FIXED, 0};
    OK(keel_fixed_parse(KEEL_TEXT("1.2"), &factor.value));
    OK(keel_table_compute(table, 1, KEEL_OPERATION_MULTIPLY, &cell, &factor));
    say_column(table, "100 times 1.2", KEEL_TYPE_I64);
    OK(keel_table_destroy(table));
}

int main(int count, char **arguments) {
    const KeelKnowledge knowledge = build_knowledge(NULL);
    save_beings_as_numbers(knowledge, is_storing(count, arguments));
    adopt_in_a_tick();
    multiply();
    return keel_runtime_destroy(runtime) || keel_knowledge_destroy(knowledge);
}
