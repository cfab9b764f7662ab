// Grids through keel.hpp.
#include <keel.hpp>

#include "../check.h"

using keel::Fixed;
using Ids = std::vector<uint32_t>;

namespace {

// 1 2 3
// 4 # 6
// 7 8 9, and 8 costs 5.
keel::Grid ring() {
    const std::string sheet = "1,1,1\n1,blocked,1\n1,5,1\n";
    return keel::Grid(keel::get(keel_grid_load_bytes, "ring.csv", sheet, nullptr, KeelDiagnostics{0}));
}

void queries_give_ids() {
    const keel::Grid grid = ring();
    const Fixed one = Fixed::from_int(1);
    CHECK(grid.info().layout == KEEL_GRID_LAYOUT_SQUARE_4 && grid.cell(1, 2) == 8 && grid.cell(3, 0) == 0);
    const keel::GridPath path = grid.find_path(4, 6);
    CHECK(path.cells == Ids({4, 1, 2, 3, 6}) && path.cost == Fixed::from_int(4) && grid.path_cost(4, 6) == path.cost);
    CHECK(!grid.find_path(3, 5) && grid.find_path(7, 5, true).cells == Ids({7, 4}));
    CHECK(grid.nearest(7, {8, 2}) == 2 && grid.nearest(7, {5}) == 0);
    CHECK(grid.reach(1, one).cells == Ids({1, 2, 4}) && grid.reach(1, one).costs.back() == one.bits);
    CHECK(grid.flow_field({3}).cells == Ids({2, 3, 0, 1, 2, 3, 4, 9, 6}));
    CHECK(grid.sees(1, 3) && !grid.sees(4, 6) && grid.visible(1, one) == grid.within(1, one));
    CHECK(grid.region(9) == 1 && grid.connected(5, 9) && !grid.connected(9, 5));
    CHECK(grid.neighbours(2) == Ids({1, 3, 5}) && grid.distance(1, 3) == Fixed::from_int(2));
    CHECK(keel::list(keel_grid_list_centres, grid, Ids{6}) == std::vector<float>({2.5F, 1.5F}));

    const auto folk = keel::Table::create();
    const uint32_t place = keel::get(keel_table_add_column, folk, "place", uint32_t{KEEL_COLUMN_INT32});
    const Ids places = {9, 2, 0};
    keel::get(keel_table_add_rows, folk, places.size());
    keel::call(keel_table_write, folk, place, keel::all_rows, keel::array(places));
    CHECK(grid.rows_within(folk, place, 1, one) == Ids({2}));
}

void a_refused_edit_changes_nothing() {
    const auto grid = keel::Grid::create(400, 1);
    keel::RowChanges changes;
    CHECK(grid.changes(changes) && changes.everything && changes.changed.size() == 400);
    CHECK(keel::attempt(keel_grid_set_costs, grid, Ids{2, 401}, &keel::blocked.bits, size_t{1}) ==
          KEEL_ERROR_NOT_FOUND);
    CHECK(!grid.changes(changes) && grid.find_path(1, 400).cells.size() == 400);
    grid.set_costs(Ids{9, 3}, keel::blocked);
    grid.set_cost(4, Fixed::from_int(1));
    CHECK(grid.changes(changes) && changes.changed == Ids({3, 9}) && grid.cost(3) == keel::blocked);
}

} // namespace

int main() try {
    queries_give_ids();
    a_refused_edit_changes_nothing();
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
