// Playing a copy of a world ahead. Include <keel.hpp>, not this.
#ifndef KEEL_FORKS_HPP
#define KEEL_FORKS_HPP

#include "rules.hpp"
#include "runtime.hpp"

namespace keel {

/// A copy of a world in a runtime of its own. It never changes that world, and ends with this object.
class Fork : public Rules {
public:
    /// A fork runs no subsystems, so it is refused while any takes part in ticks, unless it plays the `rules_only`.
    explicit Fork(KeelWorld parent, bool rules_only = false) : Fork(copy_of(parent, rules_only)) {}

    /// Runs so many ticks.
    void advance(uint64_t ticks) { runtime_.request(keel_world_begin_ticks, static_cast<KeelWorld>(*this), ticks); }

    /// Its runtime, for other requests and for its log.
    Runtime &runtime() noexcept { return runtime_; }

private:
    struct Handles {
        KeelRuntime runtime = 0;
        KeelWorld world = 0;
    };

    explicit Fork(Handles handles) : Rules(handles.world), runtime_(handles.runtime) {}

    static Handles copy_of(KeelWorld parent, bool rules_only) {
        Handles handles;
        check(keel_world_fork(parent, rules_only ? 1 : 0, &handles.runtime, &handles.world));
        return handles;
    }

    Runtime runtime_;
};

} // namespace keel

#endif
