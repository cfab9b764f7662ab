/* Files in Windows-1252: a source, the file that was baked from it, and a map's names. */
#include "client.h"

static void print_goods(KeelKnowledge knowledge, const char *how) {
    const uint32_t sword = being(knowledge, "épée"), label = field(knowledge, "Label");
    KeelFixed price = 0;
    uint64_t hash = 0;
    puts(how);
    TEXT("sword", keel_knowledge_get_string(knowledge, sword, label, TO_TEXT));
    TEXT("spear", keel_knowledge_get_string(knowledge, being(knowledge, "Speer"), label, TO_TEXT));
    OK(keel_knowledge_get_fixed(knowledge, sword, field(knowledge, "Price"), &price));
    SAY("price", price);
    OK(keel_knowledge_get_hash(knowledge, &hash));
    printf("content hash: %016" PRIx64 "\n", hash);
    OK(keel_knowledge_destroy(knowledge));
}

static KeelKnowledge build(const char *source) {
    KeelPipeline pipeline = 0;
    KeelKnowledge knowledge = 0;
    OK(keel_pipeline_create(NULL, &pipeline));
    OK(keel_pipeline_add_path(pipeline, KEEL_TEXT(source)));
    OK(keel_pipeline_build(pipeline, 0, &knowledge));
    OK(keel_pipeline_destroy(pipeline));
    return knowledge;
}

int main(int count, char **arguments) {
    static File baked;
    const KeelMap map = load_bmp_map(0);
    KeelKnowledge knowledge = build("western");
    OK(keel_knowledge_bake(knowledge, baked.data, sizeof baked.data, &baked.size));
    if (is_storing(count, arguments)) write_file("western.keel", &baked);
    print_goods(knowledge, "From the source");
    OK(keel_knowledge_open_path(KEEL_TEXT("western.keel"), &knowledge));
    print_goods(knowledge, "From the baked file");
    print_goods(build("western.keel"), "From the baked file as a source");
    TEXT("province 12", keel_map_get_name(map, KEEL_MAP_NAME_PROVINCE, 12, TO_TEXT));
    return keel_map_destroy(map);
}
