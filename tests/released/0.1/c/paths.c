/* Profiles and every path query, on a square of 5 by 5 provinces where many routes tie. */
#include "client.h"

enum { SIDE = 5, PROVINCES = SIDE * SIDE };

static KeelFixed costs[ROOM];

static KeelMap create_square(void) {
    uint32_t from[2 * PROVINCES], to[2 * PROVINCES];
    KeelMap map = 0;
    KEEL_STRUCT(KeelEdgeList, edges);
    for (uint32_t id = 1; id <= PROVINCES; id++) {
        if (id % SIDE != 0) from[edges.edge_count] = id, to[edges.edge_count++] = id + 1;
        if (id + SIDE <= PROVINCES) from[edges.edge_count] = id, to[edges.edge_count++] = id + SIDE;
    }
    edges.two_way = 1;
    edges.from = from;
    edges.to = to;
    OK(keel_map_create(&edges, NULL, 0, &map));
    return map;
}

static uint32_t add_profiles(KeelMap map) {
    const uint32_t keys[] = {7, 13, 19};
    const KeelFixed charges[] = {KEEL_FIXED(5) / 2, KEEL_CHARGE_BLOCKED, KEEL_FIXED(1) / 4};
    uint32_t draft = 0, army = 0, found = 0;
    OK(keel_profile_add(map, KEEL_TEXT("Draft"), NULL, &draft));
    OK(keel_profile_reset_charges(map, draft, KEEL_BASIS_OWNER, KEEL_FIXED(2)));
    OK(keel_profile_set_charges(map, draft, KEEL_BASIS_PROVINCE, keys, charges, 3));
    OK(keel_profile_copy(map, draft, KEEL_TEXT("Army"), &army));
    OK(keel_profile_remove(map, draft));
    OK(keel_profile_find(map, KEEL_TEXT("army"), &found));
    IDS("profiles", keel_map_list_profiles(map, TO_IDS));
    TEXT("name", keel_profile_get_name(map, found, TO_TEXT));
    OK(keel_profile_get_charges(map, army, KEEL_BASIS_PROVINCE, keys, 3, costs));
    say_numbers("charges", costs, 3);
    return army;
}

static void print_route(const char *label, const KeelPathResult *result) {
    SAY(label, result->status, result->cost, result->goal);
    say_ids("  by", out.ids + result->first, result->length);
    say_numbers("  for", costs + result->first, result->length);
}

static uint32_t price(void *user, const KeelPathStep *step, KeelFixed *cost) {
    *cost += (KeelFixed)step->unit_type;
    return step->to == *(const uint32_t *)user ? KEEL_PRICE_BLOCK : KEEL_PRICE_ALLOW;
}

static void find_routes(KeelMap map, KeelPathRequest request) {
    const uint32_t goals[] = {21, 5}, forbidden = 2, avoided = 11;
    const KeelPathContext context = {sizeof context, 0, 3, 0};
    uint32_t blocked = 6;
    KeelPathRequest batch[] = {request, request, request, request};
    KeelPathResult results[4];
    KEEL_STRUCT(KeelPathResult, result);
    OK(keel_path_find(map, &request, &result, out.ids, costs, ROOM));
    print_route("route", &result);
    OK(keel_path_find_nearest(map, &request, goals, 2, &result, out.ids, costs, ROOM));
    print_route("nearest", &result);
    OK(keel_path_find_priced(map, &request, &context, price, &blocked, &result, out.ids, costs, ROOM));
    print_route("priced", &result);
    batch[0].forbidden = &forbidden;
    batch[0].avoided = &avoided;
    batch[0].forbidden_count = batch[0].avoided_count = 1;
    batch[1].has_max_cost = 1;
    batch[1].max_cost = KEEL_FIXED(3);
    batch[2].goal = 99;
    batch[3].goal = 13;
    OK(keel_path_find_batch(map, batch, 4, sizeof batch[0], results, sizeof results[0], out.ids, costs, ROOM, NULL));
    for (int i = 0; i < 4; i++)
        print_route("in a batch", &results[i]);
}

static void find_areas(KeelMap map, KeelPathRequest request) {
    const uint32_t starts[] = {1, 20}, goals[] = {13, 25};
    uint32_t steps[ROOM];
    OK(keel_path_get_cost_table(map, &request, starts, 2, goals, 2, costs));
    say_numbers("cost table", costs, 4);
    request.has_max_cost = 1;
    request.max_cost = KEEL_FIXED(5);
    IDS("range", keel_path_get_range(map, &request, out.ids, steps, costs, ROOM, &out.count));
    say_ids("  from", steps, out.count);
    say_numbers("  for", costs, out.count);
    IDS("flow field", keel_path_get_flow_field(map, &request, out.ids, steps, costs, ROOM, &out.count));
    say_ids("  to", steps, out.count);
}

int main(void) {
    const KeelMap map = create_square();
    uint32_t done = 0;
    KEEL_STRUCT(KeelPathRequest, request);
    KEEL_STRUCT(KeelPathOptions, options);
    KEEL_STRUCT(KeelPathStatistics, statistics);
    request.start = 1;
    request.goal = PROVINCES;
    find_routes(map, request);

    options.acceleration = KEEL_ACCELERATION_ON_REQUEST;
    options.cache_frames = 2;
    request.profile = add_profiles(map);
    OK(keel_path_set_options(map, &options));
    OK(keel_path_prepare(map, request.profile, 0, &done));
    find_routes(map, request);
    find_areas(map, request);
    OK(keel_path_next_frame(map));
    OK(keel_path_clear_cache(map));
    OK(keel_path_get_statistics(map, &statistics));
    SAY("prepared, searched, cached", done, statistics.searches > 0, statistics.cache_entries);
    return keel_map_destroy(map);
}
