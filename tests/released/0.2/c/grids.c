/* Grids from each kind of file, their queries, and a grid in a save. */
#include "client.h"

static KeelFixed costs[ROOM];

static void say_costs(const char *label, KeelGrid grid) {
    KEEL_STRUCT(KeelGridInfo, info);
    OK(keel_grid_get_info(grid, &info));
    SAY(label, info.width, info.height, info.layout, info.wraps_x, info.wraps_y);
    OK(keel_grid_list_costs(grid, KEEL_ALL_ROWS, costs, ROOM, &out.count));
    say_numbers("costs", costs, out.count);
}

static void read_files(void) {
    static File image;
    const KeelFixed legend[] = {KEEL_FIXED(1), KEEL_FIXED(3), KEEL_GRID_BLOCKED};
    KeelGrid grid = 0;
    KEEL_STRUCT(KeelGridOptions, options);
    OK(keel_grid_load_path(KEEL_TEXT("grids/arena.map"), NULL, 0, &grid));
    say_costs("a MovingAI map", grid);
    OK(keel_grid_destroy(grid));
    options.layout = KEEL_GRID_LAYOUT_HEX_ODD_ROWS;
    options.legend = "#00FF00\n#008000\n#0000FF";
    options.legend_length = KEEL_NUL_TERMINATED;
    options.legend_costs = legend;
    options.legend_count = 3;
    read_file("grids/land.png", &image);
    OK(keel_grid_load_bytes(KEEL_TEXT("land.png"), image.data, image.size, &options, 0, &grid));
    say_costs("an image", grid);
    IDS("a path on hexes", keel_grid_find_path(grid, 5, 8, 0, NULL, TO_IDS));
    OK(keel_grid_destroy(grid));
}

static void search(KeelGrid grid) {
    const uint32_t goals[] = {4, 12};
    uint32_t cell = 0, nearest = 0, sees = 0, region = 0, connected = 0;
    KeelFixed distance = 0, cost = 0, to_nearest = 0;
    float centre[2];
    OK(keel_grid_get_cell(grid, 2, 1, &cell));
    OK(keel_grid_list_centres(grid, &cell, 1, centre, 2, NULL));
    OK(keel_grid_get_distance(grid, 1, cell, &distance));
    OK(keel_grid_get_path_cost(grid, 5, cell, &cost));
    OK(keel_grid_find_nearest(grid, 9, goals, 2, &nearest, &to_nearest));
    OK(keel_grid_sees(grid, 5, cell, &sees));
    OK(keel_grid_get_region(grid, 12, &region));
    OK(keel_grid_are_connected(grid, 1, 6, &connected));
    SAY("cell, twice its centre", cell, (int64_t)(centre[0] * 2), (int64_t)(centre[1] * 2));
    SAY("distance, cost, nearest", distance, cost, nearest, to_nearest);
    SAY("sees, region, connected", sees, region, connected);
    IDS("neighbours", keel_grid_list_neighbours(grid, cell, TO_IDS));
    IDS("within", keel_grid_list_within(grid, 1, KEEL_FIXED(2), TO_IDS));
    IDS("visible", keel_grid_list_visible(grid, 5, KEEL_FIXED(3), TO_IDS));
    IDS("path", keel_grid_find_path(grid, 9, 4, 0, NULL, TO_IDS));
    IDS("approach", keel_grid_find_path(grid, 12, 6, 1, NULL, TO_IDS));
    IDS("reach", keel_grid_list_reach(grid, 1, KEEL_FIXED(2), out.ids, costs, ROOM, &out.count));
    IDS("flow", keel_grid_get_flow_field(grid, goals, 2, out.ids, NULL, ROOM, &out.count));
}

static void find_rows(KeelGrid grid) {
    KeelTable folk = 0;
    OK(keel_table_create(&folk));
    const uint32_t place = add_column(folk, "Place", KEEL_COLUMN_INT32);
    OK(keel_table_add_rows(folk, 3, NULL));
    set_cell(folk, place, 1, 12);
    set_cell(folk, place, 2, 2);
    IDS("rows near", keel_grid_list_rows_within(grid, folk, place, 1, KEEL_FIXED(1), TO_IDS));
    OK(keel_table_destroy(folk));
}

static void save_and_load(int store) {
    const Peer game = open_peer(0);
    const uint32_t cells[] = {2, 11};
    const KeelFixed changed[] = {KEEL_GRID_BLOCKED, KEEL_FIXED(7) / 2}, plain = KEEL_FIXED(1);
    KeelGrid grid = 0;
    KEEL_STRUCT(KeelGridOptions, options);
    KEEL_STRUCT(KeelChangesInfo, changes);
    options.layout = KEEL_GRID_LAYOUT_SQUARE_8;
    options.wrap_x = 1;
    OK(keel_grid_create(5, 3, &options, &grid));
    OK(keel_world_adopt(game.world, KEEL_TEXT("Land"), grid));
    tick(game, 1);
    if (store) {
        OK(keel_grid_set_costs(grid, cells, 2, changed, 2));
        OK(keel_world_save_path(game.world, KEEL_TEXT("grid.keelsave"), 0, NULL, 0));
        finish_pass(game);
        OK(keel_grid_set_costs(grid, KEEL_ALL_ROWS, &plain, 1));
    }
    OK(keel_world_load_path(game.world, KEEL_TEXT("grid.keelsave"), 0));
    finish_pass(game);
    say_costs("the stored grid", grid);
    tick(game, 1);
    say_hash("a tick later", game);
    OK(keel_grid_list_changes(grid, 0, &changes, TO_IDS));
    OK(keel_grid_set_costs(grid, cells, 2, &plain, 1));
    IDS("changed", keel_grid_list_changes(grid, changes.revision, &changes, TO_IDS));
    OK(keel_runtime_destroy(game.runtime));
}

int main(int count, char **arguments) {
    KeelGrid grid = 0;
    read_files();
    OK(keel_grid_load_path(KEEL_TEXT("grids/costs.csv"), NULL, 0, &grid));
    say_costs("a sheet", grid);
    search(grid);
    find_rows(grid);
    save_and_load(is_storing(count, arguments));
    return keel_grid_destroy(grid);
}
