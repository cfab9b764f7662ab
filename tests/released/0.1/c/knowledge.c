/* Building knowledge, and every way to read it. */
#include "client.h"

static void print_names(KeelKnowledge knowledge) {
    const uint32_t archer = being(knowledge, "archer"), most = field(knowledge, "health.max");
    uint32_t unit = 0, is_unit = 0, is_bow_unit = 0;
    KEEL_STRUCT(KeelKnowledgeInfo, info);
    KEEL_STRUCT(KeelFieldInfo, about);
    OK(keel_knowledge_get_info(knowledge, &info));
    SAY("counts", info.being_count, info.concept_count, info.source_count, info.conflict_count);
    OK(keel_knowledge_find_concept(knowledge, KEEL_TEXT("unit"), &unit));
    TEXT("being", keel_knowledge_get_name(knowledge, KEEL_KNOWLEDGE_NAME_BEING, archer, TO_TEXT));
    TEXT("concept", keel_knowledge_get_name(knowledge, KEEL_KNOWLEDGE_NAME_CONCEPT, unit, TO_TEXT));
    TEXT("field", keel_knowledge_get_name(knowledge, KEEL_KNOWLEDGE_NAME_FIELD_PATH, most, TO_TEXT));
    TEXT("version", keel_knowledge_get_name(knowledge, KEEL_KNOWLEDGE_NAME_SOURCE_VERSION, 2, TO_TEXT));
    IDS("units", keel_knowledge_list_members(knowledge, unit, TO_IDS));
    IDS("with a pike", keel_knowledge_list_referrers(knowledge, being(knowledge, "Pike"), TO_IDS));
    OK(keel_knowledge_list_concepts(knowledge, archer, TO_IDS));
    SAY("concepts", (int64_t)out.count, out.ids[0] == unit);
    OK(keel_knowledge_is_member(knowledge, archer, unit, &is_unit));
    OK(keel_knowledge_is_member(knowledge, being(knowledge, "Bow"), unit, &is_bow_unit));
    SAY("is a unit", is_unit, is_bow_unit);
    OK(keel_knowledge_get_field_info(knowledge, most, &about));
    OK(keel_knowledge_list_fields(knowledge, about.parent, TO_IDS));
    SAY("Health.Max", about.kind, about.declared, (int64_t)out.count, out.ids[0] == most);
}

static void print_values(KeelKnowledge knowledge) {
    const uint32_t archer = being(knowledge, "Archer"), regen = field(knowledge, "Health.Regen");
    const uint32_t weapon = field(knowledge, "Attack.Weapon");
    uint32_t ranged = 0, bow = 0, value = 0;
    KeelFixed fixed = 0;
    double real = 0;
    int64_t whole = 0;
    KEEL_STRUCT(KeelValueInfo, info);
    OK(keel_knowledge_get_float(knowledge, archer, regen, &real));
    OK(keel_knowledge_get_fixed(knowledge, archer, regen, &fixed));
    OK(keel_knowledge_get_bool(knowledge, archer, field(knowledge, "Attack.Ranged"), &ranged));
    OK(keel_knowledge_get_ref(knowledge, archer, weapon, &bow));
    SAY("archer", (int64_t)(real * 100), fixed, ranged, bow);
    TEXT("weapon", keel_knowledge_get_string(knowledge, archer, weapon, TO_TEXT));
    SAY("refused", keel_knowledge_get_int(knowledge, archer, regen, &whole),
        keel_knowledge_get_int(knowledge, bow, regen, &whole));
    OK(keel_knowledge_get_value(knowledge, being(knowledge, "Pikeman"), field(knowledge, "Attack"), &value));
    TEXT("attack", keel_knowledge_get_value_text(knowledge, value, KEEL_VALUE_TEXT_JSON, TO_TEXT));
    OK(keel_knowledge_find_value(knowledge, value, KEEL_TEXT("Tags"), &value));
    OK(keel_knowledge_get_value_info(knowledge, value, &info));
    SAY("tags", info.kind, info.item_count);
    TEXT("second", keel_knowledge_get_value_text(knowledge, info.first_item + 1, KEEL_VALUE_TEXT_CONTENT, TO_TEXT));
}

static void print_in_bulk(KeelKnowledge knowledge) {
    typedef struct Unit {
        int32_t health;
        float reach;
    } Unit;
    const uint32_t beings[] = {being(knowledge, "Pikeman"), being(knowledge, "Archer")};
    const KeelLayoutMember members[] = {
        {0, field(knowledge, "Health.Max"), KEEL_TYPE_I32, offsetof(Unit, health), KEEL_MEMBER_REQUIRED},
        {0, field(knowledge, "Attack.Reach"), KEEL_TYPE_F32, offsetof(Unit, reach), KEEL_MEMBER_OPTIONAL},
    };
    Unit units[] = {{0, 9}, {0, 9}};
    int64_t numbers[8] = {0};
    uint8_t present[8] = {0};
    const KeelArray values = keel_array(KEEL_TYPE_I64, numbers, 8), flags = keel_array(KEEL_TYPE_U8, present, 8);
    uint32_t unit = 0, list = 0;
    KeelLayout layout = 0;
    OK(keel_knowledge_find_concept(knowledge, KEEL_TEXT("Unit"), &unit));
    OK(keel_knowledge_read_column(knowledge, unit, field(knowledge, "Cost"), &values, &flags, &out.count));
    say_numbers("costs", numbers, out.count);
    SAY("present", present[0], present[1], present[2]);
    OK(keel_knowledge_find_value(knowledge, 0, KEEL_TEXT("FRA.Provinces"), &list));
    OK(keel_knowledge_read_items(knowledge, list, &values, &out.count));
    say_numbers("items", numbers, out.count);
    OK(keel_layout_create(knowledge, members, 2, sizeof members[0], &layout));
    OK(keel_layout_read(layout, beings, 2, units, sizeof units[0]));
    printf("structs: %d %.1f %d %.1f\n", units[0].health, units[0].reach, units[1].health, units[1].reach);
    OK(keel_layout_destroy(layout));
}

static void print_history(KeelKnowledge old) {
    const KeelKnowledge knowledge = build_knowledge(
        "{\"Pikeman\": {\"Attack\": {\"Element\": \"Steel\"}}, \"Archer\": null, \"Cart\": {\"$Item\": {}}}");
    const uint32_t scout = being(knowledge, "Éclaireur"), most = field(knowledge, "Health.Max");
    KeelOrigin origins[8];
    KeelBeingChange changes[8];
    size_t count = 0;
    KEEL_STRUCT(KeelConflict, conflict);
    OK(keel_knowledge_list_origins(knowledge, scout, most, origins, 8, sizeof origins[0], &count));
    for (size_t i = 0; i < count; i++) {
        SAY("origin", origins[i].action, origins[i].line, origins[i].column);
        TEXT("  in", keel_knowledge_get_origin_text(knowledge, scout, most, i, KEEL_ORIGIN_TEXT_SOURCE, TO_TEXT));
    }
    OK(keel_knowledge_get_conflict(knowledge, 0, &conflict));
    SAY("conflict", conflict.loser_line, conflict.loser_column, conflict.winner_line, conflict.winner_column);
    TEXT("  over", keel_knowledge_get_conflict_text(knowledge, 0, 1, KEEL_ORIGIN_TEXT_SUBJECT, TO_TEXT));
    TEXT("  lost by", keel_knowledge_get_conflict_text(knowledge, 0, 0, KEEL_ORIGIN_TEXT_SOURCE, TO_TEXT));
    OK(keel_knowledge_list_changes(knowledge, old, changes, 8, sizeof changes[0], &count));
    for (size_t i = 0; i < count; i++)
        SAY("change", changes[i].kind, changes[i].old_being, changes[i].new_being);
    OK(keel_knowledge_destroy(knowledge));
}

static void read_foreign_files(void) {
    KeelPipeline pipeline = 0;
    KeelDiagnostics faults = 0;
    KeelKnowledge knowledge = 0;
    int64_t legs = 0;
    KEEL_STRUCT(KeelDiagnostic, fault);
    OK(keel_diagnostics_create(&faults));
    OK(keel_pipeline_create(NULL, &pipeline));
    OK(keel_pipeline_declare_schema(
        pipeline, KEEL_TEXT("{\"$aspects\": {\"Body\": {\"Legs\": {\"type\": \"int\", \"default\": 4}}}}")));
    OK(keel_pipeline_accept_extension(pipeline, KEEL_TEXT("yaml")));
    OK(keel_pipeline_add_bytes(pipeline, KEEL_TEXT("Beasts"), KEEL_TEXT("wild/Wolf.yaml"), "Body:", 5));
    OK(keel_pipeline_get_foreign_count(pipeline, &out.count));
    SAY("foreign files", (int64_t)out.count);
    TEXT("stem", keel_pipeline_get_foreign_text(pipeline, 0, KEEL_FOREIGN_TEXT_STEM, TO_TEXT));
    TEXT("bytes", keel_pipeline_get_foreign_bytes(pipeline, 0, TO_TEXT));

    OK(keel_pipeline_reject_foreign(pipeline, 0, 3, 7, KEEL_TEXT("a tab")));
    SAY("rejected", keel_pipeline_build(pipeline, faults, &knowledge));
    OK(keel_diagnostics_get_count(faults, &out.count));
    OK(keel_diagnostics_get(faults, 0, &fault));
    SAY("faults", (int64_t)out.count, fault.severity, fault.line, fault.column);
    TEXT("message", keel_diagnostics_get_text(faults, 0, KEEL_DIAGNOSTIC_TEXT_MESSAGE, TO_TEXT));

    OK(keel_pipeline_supply_foreign(pipeline, 0, KEEL_TEXT("[{\"$Beast\": {}, \"Body\": {}}]")));
    OK(keel_pipeline_build(pipeline, faults, &knowledge));
    OK(keel_knowledge_get_int(knowledge, being(knowledge, "Wolf"), field(knowledge, "Body.Legs"), &legs));
    SAY("legs", legs);
    OK(keel_knowledge_destroy(knowledge));
    OK(keel_pipeline_destroy(pipeline));
    OK(keel_diagnostics_destroy(faults));
}

int main(void) {
    static File baked;
    KeelKnowledge both[2] = {build_knowledge(NULL), 0};
    read_file("game.keel", &baked);
    OK(keel_knowledge_open_bytes(baked.data, baked.size, &both[1]));
    print_history(both[0]);
    for (int i = 0; i < 2; i++) {
        puts(i == 0 ? "From the sources" : "From the baked file");
        print_names(both[i]);
        print_values(both[i]);
        print_in_bulk(both[i]);
        OK(keel_knowledge_destroy(both[i]));
    }
    baked.data[baked.size / 2] ^= 1;
    SAY("damaged", keel_knowledge_open_bytes(baked.data, baked.size, &both[1]));
    read_foreign_files();
    return 0;
}
