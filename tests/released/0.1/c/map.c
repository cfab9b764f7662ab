/* A map of BMP files: its geometry, its edges, and changes to it. */
#include "client.h"

enum { PROVINCES = 12, PIXELS = 12 * 7, EDGES = 64 };

static KeelMapInfo map_info(KeelMap map) {
    KEEL_STRUCT(KeelMapInfo, info);
    OK(keel_map_get_info(map, &info));
    return info;
}

static void print_provinces(KeelMap map) {
    const KeelMapInfo info = map_info(map);
    const KeelIdImageOptions bottom_up = {sizeof bottom_up, 0, 1};
    const KeelArray pixels = keel_array(KEEL_TYPE_U32, out.ids, PIXELS);
    uint32_t at = 0, named = 0;
    KEEL_STRUCT(KeelProvinceInfo, it);
    SAY("map", info.province_count, info.edge_count, info.country_count, info.terrain_count, info.edge_kind_count,
        info.width, info.height, info.wraps);
    IDS("provinces", keel_map_list_provinces(map, TO_IDS));
    for (uint32_t id = 1; id <= PROVINCES; id++) {
        OK(keel_map_get_province_info(map, id, &it));
        SAY("province", it.index, it.owner, it.controller, it.development, it.terrain, it.flags, it.colour, it.centre_x,
            it.centre_y, it.anchor_x, it.anchor_y, it.left, it.top, it.width, it.height, it.area);
    }
    IDS("image", keel_map_copy_id_image(map, &bottom_up, &pixels, &out.count));
    OK(keel_map_get_province_at(map, 5, 2, &at));
    OK(keel_map_find_name(map, KEEL_MAP_NAME_PROVINCE, KEEL_TEXT("march 7"), &named));
    SAY("found", at, named);
    TEXT("country", keel_map_get_name(map, KEEL_MAP_NAME_COUNTRY, 1, TO_TEXT));
}

static void print_edges(KeelMap map) {
    const uint32_t from[] = {1, 6, 1}, to[] = {2, 10, 12};
    const KeelRegionRule by_owner = {sizeof by_owner, KEEL_CROSSING_PASSABLE, KEEL_PROVINCE_OWNER, 0};
    uint32_t strait = 0, edges[3], first[PROVINCES + 1], targets[EDGES], regions = 0;
    KEEL_STRUCT(KeelEdgeInfo, edge);
    KEEL_STRUCT(KeelAdjacencyArrays, arrays);
    KEEL_STRUCT(KeelMapStatistics, all);
    OK(keel_map_find_edge(map, 4, 12, KEEL_CROSSING_PASSABLE, &strait));
    OK(keel_map_get_edge_info(map, strait, &edge));
    SAY("strait", strait, edge.from, edge.to, edge.kind, edge.open, edge.through, edge.length);
    OK(keel_map_find_edges(map, from, to, 3, KEEL_CROSSING_ANY, edges));
    say_ids("edges", edges, 3);
    IDS("neighbours", keel_map_list_neighbours(map, 6, KEEL_CROSSING_PASSABLE, TO_IDS));
    arrays.first_edges = first;
    arrays.first_edges_capacity = PROVINCES + 1;
    arrays.targets = targets;
    arrays.edge_capacity = EDGES;
    OK(keel_map_copy_adjacency(map, &arrays));
    say_ids("first edges", first, PROVINCES + 1);
    say_ids("targets", targets, map_info(map).edge_count);
    IDS("regions", keel_map_label_regions(map, &by_owner, TO_IDS, &regions));
    OK(keel_map_get_statistics(map, &all));
    SAY("statistics", regions, all.provinces, all.edges, all.closed_edges, all.impassable_edges, all.pairs,
        all.isolated, all.fewest_neighbours, all.most_neighbours, all.regions);
}

static void change(KeelMap map) {
    const uint64_t before = map_info(map).revision;
    const uint32_t taken[] = {3, 7}, closed[] = {2, 5};
    const KeelCountryOptions rebels = {sizeof rebels, 0x112233, 4, 3, KEEL_TEXT("Rebels")};
    const KeelTerrain lake = {sizeof lake, KEEL_PROVINCE_FLAG_WATER, 1, 0, KEEL_FIXED(4), KEEL_TEXT("Lake"), NULL, 0};
    uint32_t owners[2] = {0}, water = 0;
    const KeelArray two = keel_array(KEEL_TYPE_U32, owners, 2), all = keel_array(KEEL_TYPE_U32, out.ids, ROOM);
    uint64_t after = 0;
    KEEL_STRUCT(KeelCountryInfo, country);
    KEEL_STRUCT(KeelTerrainInfo, terrain);
    OK(keel_map_add_country(map, KEEL_TEXT("REB"), &rebels, &owners[0]));
    owners[1] = owners[0];
    OK(keel_map_write_provinces(map, KEEL_PROVINCE_OWNER, taken, 2, &two));
    OK(keel_map_set_country_colour(map, 2, 0x445566));
    OK(keel_map_set_country_flags(map, owners[0], 6));
    OK(keel_map_add_terrain(map, &lake, &water));
    OK(keel_map_set_province(map, 9, KEEL_PROVINCE_TERRAIN, water));
    OK(keel_map_set_edges_open(map, closed, 2, 0));
    IDS("controllers", keel_map_read_provinces(map, KEEL_PROVINCE_CONTROLLER, KEEL_ALL_ROWS, &all, &out.count));
    IDS("owned", keel_map_list_country_provinces(map, owners[0], KEEL_PROVINCE_OWNER, TO_IDS));
    OK(keel_map_get_country_info(map, owners[0], &country));
    SAY("rebels", country.colour, country.flags, country.capital, country.being, country.owned_count,
        country.controlled_count);
    OK(keel_map_get_terrain_info(map, water, &terrain));
    SAY("lake", water, terrain.flags, terrain.colour_count, terrain.move_cost);
    IDS("changed provinces", keel_map_list_changed_provinces(map, before, TO_IDS, &after));
    IDS("changed edges", keel_map_list_changed_edges(map, before, TO_IDS, NULL));
    IDS("changed since", keel_map_list_changed_provinces(map, after, TO_IDS, NULL));
}

static void print_events(KeelMap map) {
    KeelEvent events[32];
    size_t count = 0;
    OK(keel_map_drain_events(map, events, 32, sizeof events[0], &count, NULL));
    for (const KeelEvent *it = events; it < events + count; it++)
        if (it->kind <= KEEL_EVENT_EDGE_LENGTH_CHANGED) SAY("event", it->kind, it->subject, it->before, it->after);
}

static void load_from_memory(void) {
    static File image;
    KeelMap map = 0;
    KEEL_STRUCT(KeelMapOptions, options);
    read_file("bmp/provinces.bmp", &image);
    options.wrap = 1;
    OK(keel_map_load_bytes(&(KeelMapFile){0, 0, KEEL_TEXT("Provinces.BMP.bytes"), image.data, image.size}, 1,
                           sizeof(KeelMapFile), &options, 0, &map));
    IDS("around the world", keel_map_list_neighbours(map, 1, KEEL_CROSSING_ANY, TO_IDS));
    OK(keel_map_destroy(map));
}

int main(void) {
    const KeelKnowledge knowledge = build_knowledge(NULL);
    const KeelMap map = load_bmp_map(knowledge);
    print_provinces(map);
    print_edges(map);
    change(map);
    print_events(map);
    load_from_memory();
    return keel_map_destroy(map) || keel_knowledge_destroy(knowledge);
}
