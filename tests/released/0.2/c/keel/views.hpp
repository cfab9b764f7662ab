// Views of a world for other threads. Include <keel.hpp>, not this.
#ifndef KEEL_VIEWS_HPP
#define KEEL_VIEWS_HPP

#include "parts.hpp"

namespace keel {

/// A copy of a world's parts that never shows half a tick or a load, and changes only when it is updated.
struct View : Owner<keel_view_destroy> {
    using Owner::Owner;

    /// A view of the last finished tick, from any thread. A world's first view is refused within a tick.
    static View of(KeelWorld world) { return View(get(keel_view_create, world)); }

    /// Moves on to the last finished tick without waiting, and returns its number.
    uint64_t update() const { return get(keel_view_update, *this); }

    /// Its copy of a `Table`, a `Map`, a `Grid` or a `Population`, which takes every call that only reads, and lasts
    /// through updates. Columns have the ids that they have in the world.
    template <class Part> Part part(std::string_view name) const {
        return {borrowed, get(keel_view_find_part, *this, name)};
    }
};

} // namespace keel

#endif
