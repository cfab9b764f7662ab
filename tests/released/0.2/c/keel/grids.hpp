// Tile and hex grids. Include <keel.hpp>, not this.
#ifndef KEEL_GRIDS_HPP
#define KEEL_GRIDS_HPP

#include "calls.hpp"
#include "tables.hpp"

namespace keel {

/// The cost of a cell that cannot be entered, though it can be left; and the cost where there is no way.
inline constexpr Fixed blocked{KEEL_GRID_BLOCKED};

/// A shortest path on a grid, with both ends. It is false if there is no way.
struct GridPath {
    std::vector<uint32_t> cells;
    Fixed cost = blocked;

    explicit operator bool() const noexcept { return !cells.empty(); }
};

/// Cells, with a cost for each.
struct GridArea {
    std::vector<uint32_t> cells;
    std::vector<KeelFixed> costs;
};

/// Square or hexagonal cells, each with the cost of entering it. The cell at x, y has the id `y * width + x + 1`.
struct Grid : Owner<keel_grid_destroy> {
    using Owner::Owner;
    using Cells = std::vector<uint32_t>;

    /// A grid whose cells all cost 1.
    static Grid create(uint32_t width, uint32_t height, const KeelGridOptions &options = make<KeelGridOptions>()) {
        return Grid(get(keel_grid_create, width, height, options));
    }
    /// Reads a PNG, a CSV or a MovingAI map.
    static Grid load(std::string_view path, const KeelGridOptions &options = make<KeelGridOptions>(),
                     KeelDiagnostics diagnostics = 0) {
        return Grid(get(keel_grid_load_path, path, options, diagnostics));
    }

    KeelGridInfo info() const { return get(keel_grid_get_info, *this); }
    /// A cell's id, or 0 outside.
    uint32_t cell(int32_t x, int32_t y) const { return get(keel_grid_get_cell, *this, x, y); }
    Fixed cost(uint32_t cell) const {
        Fixed cost;
        check(keel_grid_list_costs(*this, &cell, 1, &cost.bits, 1, nullptr));
        return cost;
    }
    void set_cost(uint32_t cell, Fixed cost) const { check(keel_grid_set_costs(*this, &cell, 1, &cost.bits, 1)); }
    /// Gives a container of cells, or `all_rows`, one cost.
    template <class Ids> void set_costs(const Ids &cells, Fixed cost) const {
        call(keel_grid_set_costs, *this, cells, &cost.bits, size_t{1});
    }
    /// As `Table::changes`, for the costs.
    bool changes(RowChanges &found) const {
        auto info = make<KeelChangesInfo>();
        refill(found.changed,
               [&](auto... out) { return keel_grid_list_changes(*this, found.revision, &info, out...); });
        found.revision = info.revision;
        found.everything = info.everything != 0;
        return !found.changed.empty();
    }

    Cells neighbours(uint32_t cell) const { return list(keel_grid_list_neighbours, *this, cell); }
    Fixed distance(uint32_t from, uint32_t to) const { return {get(keel_grid_get_distance, *this, from, to)}; }
    Cells within(uint32_t cell, Fixed radius) const { return list(keel_grid_list_within, *this, cell, radius); }
    /// The rows whose `column` holds a cell within `radius` of this one.
    Cells rows_within(KeelTable table, uint32_t column, uint32_t cell, Fixed radius) const {
        return list(keel_grid_list_rows_within, *this, table, column, cell, radius);
    }

    /// Fills `path`, reusing its memory. With `approach`, a path to a blocked cell ends beside it.
    void find_path(uint32_t from, uint32_t to, GridPath &path, bool approach = false) const {
        refill(path.cells, [&](auto... out) {
            return keel_grid_find_path(*this, from, to, approach ? 1 : 0, &path.cost.bits, out...);
        });
    }
    GridPath find_path(uint32_t from, uint32_t to, bool approach = false) const {
        GridPath path;
        find_path(from, to, path, approach);
        return path;
    }
    Fixed path_cost(uint32_t from, uint32_t to) const { return {get(keel_grid_get_path_cost, *this, from, to)}; }
    /// The goal that is cheapest to reach, or 0.
    template <class Ids = Cells> uint32_t nearest(uint32_t from, const Ids &goals) const {
        uint32_t cell = 0;
        call(keel_grid_find_nearest, *this, from, goals, &cell, nullptr);
        return cell;
    }
    /// The cells that cost at most `budget` to reach, nearest first.
    GridArea reach(uint32_t from, Fixed budget) const {
        return area(0, [&](auto... out) { return keel_grid_list_reach(*this, from, budget.bits, out...); });
    }
    /// For each cell, at its id less 1: the cell to step to or 0, and the cost to the nearest goal.
    template <class Ids = Cells> GridArea flow_field(const Ids &goals) const {
        const KeelGridInfo size = info();
        return area(size_t{size.width} * size.height, [&](auto... out) {
            return keel_grid_get_flow_field(*this, std::data(goals), std::size(goals), out...);
        });
    }

    bool sees(uint32_t from, uint32_t to) const { return get(keel_grid_sees, *this, from, to) != 0; }
    Cells visible(uint32_t from, Fixed radius) const { return list(keel_grid_list_visible, *this, from, radius); }
    /// The lowest of the open cells that are joined to this one, or 0 if it is blocked.
    uint32_t region(uint32_t cell) const { return get(keel_grid_get_region, *this, cell); }
    bool connected(uint32_t from, uint32_t to) const { return get(keel_grid_are_connected, *this, from, to) != 0; }

private:
    /// Starts with room for most answers, since one that does not fit is worked out again.
    template <class Call> static void refill(Cells &cells, Call call) {
        constexpr size_t usual = 256;
        size_t needed = cells.capacity() < usual ? usual : cells.capacity();
        KeelStatus status = KEEL_ERROR_BUFFER_TOO_SMALL;
        while (status == KEEL_ERROR_BUFFER_TOO_SMALL) {
            cells.resize(needed);
            status = call(cells.data(), cells.size(), &needed);
        }
        cells.resize(status == KEEL_OK ? needed : 0);
        check(status);
    }

    template <class Call> static GridArea area(size_t expected, Call call) {
        GridArea area;
        area.cells.reserve(expected);
        refill(area.cells, [&](uint32_t *cells, size_t capacity, size_t *needed) {
            area.costs.resize(capacity);
            return call(cells, area.costs.data(), capacity, needed);
        });
        area.costs.resize(area.cells.size());
        return area;
    }
};

} // namespace keel

#endif
