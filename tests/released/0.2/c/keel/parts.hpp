// The parts that work alone, each with its most used calls. Include <keel.hpp>, not this.
#ifndef KEEL_PARTS_HPP
#define KEEL_PARTS_HPP

#include <exception>
#include <optional>

#include "calls.hpp"
#include "tables.hpp"

namespace keel {

using Pipeline = Owner<keel_pipeline_destroy>;
using Layout = Owner<keel_layout_destroy>;
using Calendar = Owner<keel_calendar_destroy>;
using Clock = Owner<keel_clock_destroy>;
using Settings = Owner<keel_settings_destroy>;
using Generators = Owner<keel_generators_destroy>;
using Undo = Owner<keel_undo_destroy>;

/// The faults that a call found in data files.
struct Diagnostics : Owner<keel_diagnostics_destroy> {
    Diagnostics() : Owner(get(keel_diagnostics_create)) {}

    /// Each as `FILE:LINE:COLUMN: error: MESSAGE`.
    std::vector<std::string> lines() const {
        std::vector<std::string> lines(get(keel_diagnostics_get_count, *this));
        for (size_t index = 0; index < lines.size(); index++) {
            lines[index] = list(keel_diagnostics_get_text, *this, index, KEEL_DIAGNOSTIC_TEXT_FULL);
        }
        return lines;
    }
};

/// The resolved game database.
struct Knowledge : Owner<keel_knowledge_destroy> {
    using Owner::Owner;

    /// Builds folders, data files or baked files, in that order.
    static Knowledge load(const std::vector<std::string> &paths, KeelDiagnostics diagnostics = 0) {
        return load_with_mods(paths, {}, diagnostics);
    }

    /// Like `load`, and then each folder in `mods`, by name. A folder that is not there holds no mods.
    static Knowledge load_with_mods(const std::vector<std::string> &paths, const std::string &mods,
                                    KeelDiagnostics diagnostics = 0) {
        const Pipeline pipeline(keel::get(keel_pipeline_create, nullptr));
        for (const std::string &path : paths)
            call(keel_pipeline_add_path, pipeline, path);
        if (!mods.empty()) call(keel_pipeline_add_mods, pipeline, mods);
        return Knowledge(keel::get(keel_pipeline_build, pipeline, diagnostics));
    }

    uint32_t being(std::string_view name) const { return keel::get(keel_knowledge_find_being, *this, name); }
    uint32_t field(std::string_view path) const { return keel::get(keel_knowledge_find_field, *this, 0U, path); }
    std::vector<uint32_t> members(std::string_view concept_name) const {
        return list(keel_knowledge_list_members, *this, keel::get(keel_knowledge_find_concept, *this, concept_name));
    }

    /// A field as `int64_t`, `double`, `Fixed`, `bool` or `std::string`.
    template <class T> T get(uint32_t being, uint32_t field) const {
        if constexpr (std::is_same_v<T, int64_t>) {
            return keel::get(keel_knowledge_get_int, *this, being, field);
        } else if constexpr (std::is_same_v<T, double>) {
            return keel::get(keel_knowledge_get_float, *this, being, field);
        } else if constexpr (std::is_same_v<T, Fixed>) {
            return {keel::get(keel_knowledge_get_fixed, *this, being, field)};
        } else if constexpr (std::is_same_v<T, bool>) {
            return keel::get(keel_knowledge_get_bool, *this, being, field) != 0;
        } else {
            static_assert(std::is_same_v<T, std::string>, "a field is read as int64_t, double, Fixed, bool or string");
            return list(keel_knowledge_get_string, *this, being, field);
        }
    }
};

/// A baked state machine.
struct Machine : Owner<keel_machine_destroy> {
    using Owner::Owner;

    static Machine bake(KeelKnowledge knowledge, std::string_view being, KeelDiagnostics diagnostics = 0) {
        return Machine(get(keel_machine_create_from_knowledge, knowledge,
                           get(keel_knowledge_find_being, knowledge, being), diagnostics));
    }

    uint32_t state(std::string_view name) const { return get(keel_machine_find_state, *this, name); }
    std::string state_name(uint32_t state) const { return list(keel_machine_get_state_name, *this, state); }
    /// The value id of one of the game's own keys in a state or around it, or 0.
    uint32_t state_value(KeelKnowledge knowledge, uint32_t state, std::string_view key) const {
        return get(keel_machine_get_state_value, *this, knowledge, state, key);
    }
};

/// Agents that each run the same machines.
struct Population : Owner<keel_population_destroy> {
    using Owner::Owner;

    static Population create(const std::vector<KeelMachine> &machines) {
        return Population(get(keel_population_create, machines));
    }

    /// The agents' signals, and the game's own columns.
    Table table() const { return {borrowed, get(keel_population_get_table, *this)}; }
    /// Returns the id of the first; the others follow it.
    uint32_t spawn(size_t count) const { return get(keel_population_spawn, *this, count); }
    void send(std::string_view event, uint32_t agent) const {
        call(keel_population_send_event, *this, get(keel_population_find_event, *this, event), &agent, size_t{1});
    }
    void step(uint32_t elapsed = 1) const { call(keel_population_step, *this, elapsed); }
    std::vector<KeelStateChange> changes(uint32_t machine_index = 0) const {
        return list(keel_population_list_changes, *this, machine_index);
    }
};

/// The answer to a request for a route. Unless `result.status` is KEEL_PATH_FOUND, the lists are empty.
struct Route {
    KeelPathResult result = make<KeelPathResult>();
    /// From the start to the goal.
    std::vector<uint32_t> provinces;
    /// The cost of entering each of them.
    std::vector<KeelFixed> leg_costs;

    explicit operator bool() const { return result.status == KEEL_PATH_FOUND; }
};

/// Provinces, countries, edges, and the paths along them.
struct Map : Owner<keel_map_destroy> {
    using Owner::Owner;

    static Map load(std::string_view path, const KeelMapOptions &options = make<KeelMapOptions>(),
                    KeelDiagnostics diagnostics = 0) {
        return Map(get(keel_map_load_path, path, options, diagnostics));
    }

    KeelProvinceInfo province(uint32_t id) const { return get(keel_map_get_province_info, *this, id); }
    KeelCountryInfo country(uint32_t id) const { return get(keel_map_get_country_info, *this, id); }
    Table provinces() const {
        KeelTable table = 0;
        call(keel_map_get_tables, *this, &table, nullptr);
        return {borrowed, table};
    }
    Table countries() const { return {borrowed, get(keel_map_get_tables, *this, nullptr)}; }

    /// Fills `route`, reusing its memory.
    void find_path(const KeelPathRequest &request, Route &route) const {
        check(fill(route, [&](auto... outputs) { return keel_path_find(*this, &request, outputs...); }));
    }
    Route find_path(uint32_t start, uint32_t goal, uint32_t profile = 0) const {
        auto request = make<KeelPathRequest>();
        std::tie(request.start, request.goal, request.profile) = std::tuple(start, goal, profile);
        Route route;
        find_path(request, route);
        return route;
    }

    /// `price(const KeelPathStep &, Fixed cost)` returns a step's cost, or `std::nullopt` to block it.
    /// If it throws, the search stops and the exception goes on from here.
    template <class Price>
    void find_path(const KeelPathRequest &request, Route &route, Price price,
                   const KeelPathContext *context = nullptr) const {
        struct Pricing {
            Price &price;
            std::exception_ptr thrown;
        } pricing{price, nullptr};
        const auto callback = [](void *user, const KeelPathStep *step, KeelFixed *cost) noexcept -> uint32_t {
            auto &pricing = *static_cast<Pricing *>(user);
            std::optional<Fixed> priced;
#if KEEL_HAS_EXCEPTIONS
            try {
                priced = pricing.price(*step, Fixed{*cost});
            } catch (...) {
                pricing.thrown = std::current_exception();
                return KEEL_PRICE_ABORT;
            }
#else
            priced = pricing.price(*step, Fixed{*cost});
#endif
            if (priced) *cost = priced->bits;
            return priced ? KEEL_PRICE_ALLOW : KEEL_PRICE_BLOCK;
        };
        const KeelStatus status = fill(route, [&](auto... outputs) {
            return keel_path_find_priced(*this, &request, context, callback, &pricing, outputs...);
        });
        if (pricing.thrown) std::rethrow_exception(pricing.thrown);
        check(status);
    }

private:
    template <class Search> static KeelStatus fill(Route &route, Search search) {
        // Room for nearly any route at the first try, so that the search is seldom made twice.
        constexpr size_t usual_room = 256;
        KeelStatus status = KEEL_ERROR_BUFFER_TOO_SMALL;
        for (size_t room = route.provinces.capacity(); status == KEEL_ERROR_BUFFER_TOO_SMALL;
             room = route.result.length) {
            route.provinces.resize(room < usual_room ? usual_room : room);
            route.leg_costs.resize(route.provinces.size());
            status = search(&route.result, route.provinces.data(), route.leg_costs.data(), route.provinces.size());
        }
        if (status != KEEL_OK) route.result = make<KeelPathResult>();
        route.provinces.resize(route.result.length);
        route.leg_costs.resize(route.result.length);
        return status;
    }
};

} // namespace keel

#endif
