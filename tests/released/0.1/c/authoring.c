/* Settings, generators, undo and generated code. */
#include "client.h"

static KeelSettings create_settings(const char *root, const char *name, uint32_t location) {
    KeelSettings settings = 0;
    KEEL_STRUCT(KeelSettingsOptions, options);
    options.location = location;
    options.root = root;
    options.defaults = "{\"Count\": 1, \"Boss\": \"Troll\"}";
    options.root_length = options.defaults_length = KEEL_NUL_TERMINATED;
    OK(keel_settings_create(KEEL_TEXT(name), &options, &settings));
    return settings;
}

static void use_settings(const char *root, KeelSettings waves) {
    const char *delivered = "{\"Boss\": \"Ogre\"} // a comment";
    const KeelSettings loot = create_settings(root, "Loot", KEEL_LOCATION_ASSET);
    KeelDiagnostics faults = 0;
    KEEL_STRUCT(KeelDiagnostic, fault);
    OK(keel_diagnostics_create(&faults));
    OK(keel_settings_save(waves, KEEL_TEXT("{\"Count\": 3, \"Boss\": \"Imp\"}"), NULL, 0, faults));
    TEXT("saved", keel_settings_load(waves, faults, TO_TEXT));
    TEXT("from bytes", keel_settings_load_bytes(waves, delivered, strlen(delivered), faults, TO_TEXT));
    SAY("of another type", keel_settings_save(waves, KEEL_TEXT("{\"Count\": \"many\"}"), NULL, 0, faults));
    SAY("rejected", keel_settings_reject(waves, KEEL_TEXT("/Boss"), KEEL_TEXT("too weak"), faults));
    OK(keel_diagnostics_get(faults, 0, &fault));
    SAY("at", fault.severity, fault.line);
    TEXT("asset", keel_settings_get_text(loot, KEEL_SETTINGS_TEXT_PATH, TO_TEXT));
    OK(keel_settings_set_asset(loot, KEEL_TEXT("Assets/Moved/Loot.json"), KEEL_TEXT("77ab")));
    TEXT("moved", keel_settings_get_text(loot, KEEL_SETTINGS_TEXT_PATH, TO_TEXT));
    TEXT("id", keel_settings_get_text(loot, KEEL_SETTINGS_TEXT_ASSET_ID, TO_TEXT));
    OK(keel_settings_destroy(loot));
    OK(keel_diagnostics_destroy(faults));
}

static uint32_t next(KeelGenerators generators) {
    uint32_t generator = 0;
    OK(keel_generators_next(generators, 0, &generator));
    return generator;
}

static uint32_t is_stale(KeelGenerators generators, const char *name) {
    uint32_t stale = 0;
    OK(keel_generators_is_stale(generators, KEEL_TEXT(name), &stale));
    return stale;
}

static void generate(const char *root, KeelSettings waves) {
    KeelGenerators generators = 0;
    uint32_t table = 0, index = 0, none = 0;
    KEEL_STRUCT(KeelProjectOptions, project);
    KEEL_STRUCT(KeelGeneratorOptions, first);
    KEEL_STRUCT(KeelGeneratorOptions, second);
    project.root = root;
    first.settings = waves;
    second.after = "Table";
    project.root_length = second.after_length = KEEL_NUL_TERMINATED;
    OK(keel_generators_create(&project, &generators));
    OK(keel_generators_add(generators, KEEL_TEXT("Index"), &second, &index));
    OK(keel_generators_add(generators, KEEL_TEXT("Table"), &first, &table));

    OK(keel_generators_begin(generators, NULL, 0, 0));
    CHECK(next(generators) == table);
    OK(keel_generators_write(generators, KEEL_TEXT("Generated/waves.txt"), "three", 5));
    OK(keel_generators_publish(generators, KEEL_TEXT("{\"lines\":1}")));
    CHECK(next(generators) == index);
    OK(keel_generators_abort(generators));
    TEXT("written", keel_generators_list_changed(generators, TO_TEXT));
    TEXT("published", keel_generators_get_metadata(generators, KEEL_TEXT("Table"), TO_TEXT));
    SAY("stale", is_stale(generators, "Table"), is_stale(generators, "Index"));

    OK(keel_generators_begin(generators, KEEL_TEXT("Index"), 0));
    CHECK(next(generators) == index);
    OK(keel_generators_report(generators, KEEL_SEVERITY_ERROR, KEEL_TEXT("waves.txt"), 1, 2, KEEL_TEXT("no")));
    SAY("after an error", keel_generators_next(generators, 0, &none));
    OK(keel_generators_destroy(generators));
}

static void undo_and_redo(void) {
    const KeelUndoOptions options = {sizeof options, 2, 0};
    const char *edits[] = {"[1]", "[2]", "[3]", "[4]"};
    KeelUndo undo = 0;
    KEEL_STRUCT(KeelUndoInfo, info);
    OK(keel_undo_create(&options, &undo));
    for (int i = 0; i < 4; i++)
        OK(keel_undo_push(undo, KEEL_TEXT(edits[i])));
    OK(keel_undo_step_back(undo));
    OK(keel_undo_step_back(undo));
    SAY("past the oldest", keel_undo_step_back(undo));
    OK(keel_undo_step_forward(undo));
    TEXT("current", keel_undo_get_snapshot(undo, TO_TEXT));
    OK(keel_undo_get_info(undo, &info));
    SAY("history", info.snapshot_count, info.undo_count, info.redo_count, (int64_t)info.bytes);
    OK(keel_undo_clear(undo));
    SAY("cleared", keel_undo_get_snapshot(undo, TO_TEXT));
    OK(keel_undo_destroy(undo));
}

static void generate_code(void) {
    const KeelKnowledge knowledge = build_knowledge(NULL);
    for (uint32_t language = KEEL_LANGUAGE_C; language <= KEEL_LANGUAGE_GDSCRIPT; language++) {
        OK(keel_knowledge_generate_code(knowledge, language, KEEL_TEXT("Game"), TO_TEXT));
        SAY("code has the field", language, strstr(out.text, "Regen") != NULL);
    }
    OK(keel_knowledge_destroy(knowledge));
}

int main(int count, char **arguments) {
    KeelSettings waves = 0;
    CHECK(count > 1);
    waves = create_settings(arguments[1], "Waves", KEEL_LOCATION_PROJECT_SETTINGS);
    use_settings(arguments[1], waves);
    generate(arguments[1], waves);
    undo_and_redo();
    generate_code();
    return keel_settings_destroy(waves);
}
