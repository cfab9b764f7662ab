// What a game asks of its world's rules. Include <keel.hpp>, not this.
#ifndef KEEL_RULES_HPP
#define KEEL_RULES_HPP

#include "tooltips.hpp"
#include "values.hpp"

namespace keel {

/// The kind of the events that rules emit under a name. With a knowledge, a name that it lacks is refused.
inline uint32_t event_kind(std::string_view name, KeelKnowledge knowledge = 0) {
    return get(keel_knowledge_find_event, knowledge, name);
}

/// An event with its payload.
struct Event : KeelEvent {
    std::vector<uint8_t> payload;

    /// Whether the rules emitted it under that name.
    bool is(std::string_view name) const { return kind == event_kind(name); }
    /// The list of the arguments of an event of the rules.
    RuleValue arguments() const { return RuleValue::read(payload); }
    /// Why a KEEL_EVENT_ACTION_REFUSED was raised.
    ActionRefusal refusal() const { return ActionRefusal(RuleValue::read(payload)); }
};

/// Takes all the events that wait in a world, oldest first. `dropped` counts those that the queue had no room for.
inline std::vector<Event> drain_events(KeelWorld world, uint64_t *dropped = nullptr) {
    std::vector<Event> drained;
    std::array<KeelEvent, 64> events{};
    std::array<uint8_t, 4096> usual;
    std::vector<uint8_t> largest;
    for (size_t count = 1; count > 0;) {
        uint8_t *payload = largest.empty() ? usual.data() : largest.data();
        const KeelStatus status =
            keel_world_drain_events(world, events.data(), events.size(), sizeof(KeelEvent), payload,
                                    largest.empty() ? usual.size() : largest.size(), &count, nullptr);
        if (status == KEEL_ERROR_BUFFER_TOO_SMALL && largest.empty()) {
            largest.resize(size_t{1} << 20);
            continue;
        }
        check(status);
        for (size_t at = 0; at < count; payload += events[at++].payload_size)
            drained.push_back({events[at], {payload, payload + events[at].payload_size}});
    }
    size_t none = 0;
    if (dropped != nullptr)
        check(keel_world_drain_events(world, nullptr, 0, sizeof(KeelEvent), nullptr, 0, &none, dropped));
    return drained;
}

/// A world's rules. It holds only the world's handle, and converts to it.
class Rules {
public:
    /// The arguments of a formula or of statements, by name.
    using Named = std::vector<std::pair<std::string, RuleValue>>;
    /// The arguments of an action, in order.
    using Ordered = std::initializer_list<RuleValue>;

    explicit Rules(KeelWorld world) : world_(world) {}
    operator KeelWorld() const noexcept { return world_; }

    /// The value of a formula, which can change nothing. It is compiled once, so pass what varies as arguments.
    RuleValue query(std::string_view formula, const Named &arguments = {}) const {
        return RuleValue::ask(keel_world_query, world_, formula, described(arguments), stride);
    }

    /// Runs statements, and gives what they return. Like a write to a table, it belongs in the set-up or in a tick.
    RuleValue execute(std::string_view statements, const Named &arguments = {}) const {
        call(keel_world_execute, world_, statements, described(arguments), stride);
        return RuleValue::ask(keel_last_result);
    }

    /// One of the rules' tables, other than those of a map.
    Table table(std::string_view name) const { return {borrowed, get(keel_world_find_part, world_, name)}; }

    /// A whole column of numbers or ids, be it stored, derived or a stat, in its table's storage order.
    template <class T> std::vector<T> column(std::string_view table, std::string_view name) const {
        return detail::read_all<T>([&](const KeelArray &values, size_t *needed) {
            return attempt(keel_world_read_column, world_, table, name, values, nullptr, needed);
        });
    }

    /// Resizes `floats` to hold where each row of a table with a `place` is to be drawn, and writes that. It allocates
    /// only when there are more rows than ever before.
    void positions(std::string_view table, std::vector<float> &floats,
                   const KeelDrawing &drawing = make<KeelDrawing>()) const {
        KeelStatus status = KEEL_ERROR_BUFFER_TOO_SMALL;
        for (size_t needed = floats.size(); status == KEEL_ERROR_BUFFER_TOO_SMALL; floats.resize(needed))
            status = attempt(keel_world_read_positions, world_, table, drawing, floats.data(), floats.size(), &needed);
        check(status);
    }

    /// Queues a player's action for the next tick, and gives its stamp. It is judged when it applies.
    KeelCommand submit_action(uint32_t player, std::string_view action, Ordered arguments = {}) const {
        auto stamp = make<KeelCommand>();
        stamp.player = player;
        return submit_action(stamp, action, arguments);
    }
    KeelCommand submit_action(const KeelCommand &stamp, std::string_view action, Ordered arguments = {}) const {
        return get(keel_world_submit_action, world_, stamp, action, described(arguments), stride);
    }

    ActionCheck explain_action(uint32_t player, std::string_view action, Ordered arguments = {}) const {
        return ActionCheck(
            RuleValue::ask(keel_world_explain_action, world_, player, action, described(arguments), stride));
    }
    ActionPreview preview_action(uint32_t player, std::string_view action, Ordered arguments = {}) const {
        return ActionPreview(
            RuleValue::ask(keel_world_preview_action, world_, player, action, described(arguments), stride));
    }
    Preview preview(std::string_view statements, const Named &arguments = {}) const {
        return Preview(RuleValue::ask(keel_world_preview, world_, statements, described(arguments), stride));
    }
    StatBreakdown explain_stat(std::string_view table, uint32_t row, std::string_view stat) const {
        return StatBreakdown(RuleValue::ask(keel_world_explain_stat, world_, table, row, stat));
    }
    RuleExplanation explain_rule(std::string_view rule, uint32_t row = 0) const {
        return RuleExplanation(RuleValue::ask(keel_world_explain_rule, world_, rule, row));
    }
    MachineExplanation explain_machine(std::string_view table, uint32_t row, std::string_view machine) const {
        return MachineExplanation(RuleValue::ask(keel_world_explain_machine, world_, table, row, machine));
    }
    /// Who wrote a stored cell, in the ticks that `keel_world_keep_history` keeps.
    CellHistory explain_cell(std::string_view formula, const Named &arguments = {}) const {
        return CellHistory(RuleValue::ask(keel_world_explain_cell, world_, formula, described(arguments), stride));
    }

    /// Replaces the texts that names and messages become in explanations.
    void set_translations(const Named &translations) const {
        call(keel_world_set_translations, world_, described(translations), stride);
    }

    /// For a debugging tool: each table's `name`, its count of `rows` and its `columns`.
    RuleValue list_tables() const { return RuleValue::ask(keel_world_list_tables, world_); }
    /// Some rows of a table as text, as `keel_world_read_page` describes.
    RuleValue read_page(std::string_view table, std::string_view filter = "", std::string_view order = "",
                        uint32_t first = 0, uint32_t count = 100) const {
        return RuleValue::ask(keel_world_read_page, world_, table, filter, order, first, count);
    }

    /// What each rule has cost, in the order that they run. `keel_world_time_rules` adds their times.
    std::vector<RuleProfile> profile() const {
        return RuleValue::ask(keel_world_get_rule_profile, world_).as<std::vector<RuleProfile>>();
    }

private:
    static constexpr size_t stride = sizeof(KeelArgument);

    static std::vector<KeelArgument> described(const Named &arguments) {
        std::vector<KeelArgument> all;
        all.reserve(arguments.size());
        for (const auto &[name, value] : arguments)
            all.push_back(keel_value_argument(name.c_str(), value.data()));
        return all;
    }
    static std::vector<KeelArgument> described(Ordered arguments) {
        std::vector<KeelArgument> all;
        all.reserve(arguments.size());
        for (const RuleValue &value : arguments)
            all.push_back(keel_value_argument(nullptr, value.data()));
        return all;
    }

    KeelWorld world_;
};

} // namespace keel

#endif
