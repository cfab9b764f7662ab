// The rules' explanations as structs. docs/rules-in-hosts.md describes each field. Include <keel.hpp>, not this.
#ifndef KEEL_TOOLTIPS_HPP
#define KEEL_TOOLTIPS_HPP

#include "values.hpp"

namespace keel {

namespace detail {

template <class T> void take(const RuleValue &record, const char *key, T &field) { field = record[key].as<T>(); }

} // namespace detail

/// One `require` of an action, judged.
struct Requirement {
    std::string text;
    bool met = false;
    std::string message;
    std::map<std::string, RuleValue> values;

    explicit Requirement(const RuleValue &record) {
        detail::take(record, "text", text);
        detail::take(record, "met", met);
        detail::take(record, "message", message);
        detail::take(record, "values", values);
    }
};

/// Whether an action would be allowed now.
struct ActionCheck {
    std::string text;
    bool allowed = false;
    std::vector<Requirement> requirements;

    explicit ActionCheck(const RuleValue &record) {
        detail::take(record, "text", text);
        detail::take(record, "allowed", allowed);
        detail::take(record, "requirements", requirements);
    }
};

/// The payload of KEEL_EVENT_ACTION_REFUSED: the first requirement that was not met.
struct ActionRefusal : Requirement {
    std::string action;

    explicit ActionRefusal(const RuleValue &record) : Requirement(record) { detail::take(record, "action", action); }
};

/// One thing that an action or statements would do.
struct PreviewChange {
    std::string text;
    std::string kind;
    std::string table;
    uint32_t row = 0;
    RuleValue name;
    RuleValue key;
    RuleValue before;
    RuleValue after;

    explicit PreviewChange(const RuleValue &record) {
        detail::take(record, "text", text);
        detail::take(record, "kind", kind);
        detail::take(record, "table", table);
        detail::take(record, "row", row);
        detail::take(record, "name", name);
        detail::take(record, "key", key);
        detail::take(record, "before", before);
        detail::take(record, "after", after);
    }
};

/// What statements would change.
struct Preview {
    std::string text;
    std::vector<PreviewChange> changes;
    bool is_random = false;

    explicit Preview(const RuleValue &record) {
        detail::take(record, "text", text);
        detail::take(record, "changes", changes);
        detail::take(record, "is_random", is_random);
    }
};

/// What an action would change.
struct ActionPreview : Preview {
    bool allowed = false;
    std::vector<Requirement> requirements;

    explicit ActionPreview(const RuleValue &record) : Preview(record) {
        detail::take(record, "allowed", allowed);
        detail::take(record, "requirements", requirements);
    }
};

/// One write that changed a cell. `before` and `after` are nothing while its row is not there.
struct CellWrite {
    std::string text;
    uint64_t tick = 0;
    std::string kind;
    std::string name;
    std::string via;
    std::string file;
    uint32_t line = 0;
    std::string mod;
    RuleValue before;
    RuleValue after;

    explicit CellWrite(const RuleValue &record) {
        detail::take(record, "text", text);
        detail::take(record, "tick", tick);
        detail::take(record, "kind", kind);
        detail::take(record, "name", name);
        detail::take(record, "via", via);
        detail::take(record, "file", file);
        detail::take(record, "line", line);
        detail::take(record, "mod", mod);
        detail::take(record, "before", before);
        detail::take(record, "after", after);
    }
};

/// The writes to a cell after the tick `since`, oldest first.
struct CellHistory {
    std::string text;
    std::vector<CellWrite> writes;
    uint64_t since = 0;
    uint64_t omitted = 0;

    explicit CellHistory(const RuleValue &record) {
        detail::take(record, "text", text);
        detail::take(record, "writes", writes);
        detail::take(record, "since", since);
        detail::take(record, "omitted", omitted);
    }
};

/// One modifier's share in a stat.
struct StatModifier {
    std::string text;
    uint32_t being = 0;
    std::string part;
    Fixed amount;
    std::string table;
    uint32_t row = 0;
    std::string through;
    std::optional<KeelDate> until;
    uint64_t until_tick = 0;

    explicit StatModifier(const RuleValue &record) {
        detail::take(record, "text", text);
        detail::take(record, "being", being);
        detail::take(record, "part", part);
        detail::take(record, "amount", amount);
        detail::take(record, "table", table);
        detail::take(record, "row", row);
        detail::take(record, "through", through);
        detail::take(record, "until", until);
        detail::take(record, "until_tick", until_tick);
    }
};

/// A row's stat, broken down.
struct StatBreakdown {
    std::string text;
    Fixed value;
    Fixed base;
    std::optional<Fixed> min;
    std::optional<Fixed> max;
    std::vector<StatModifier> modifiers;

    explicit StatBreakdown(const RuleValue &record) {
        detail::take(record, "text", text);
        detail::take(record, "value", value);
        detail::take(record, "base", base);
        detail::take(record, "min", min);
        detail::take(record, "max", max);
        detail::take(record, "modifiers", modifiers);
    }
};

/// One of the parts that `and` joins in a condition, judged.
struct RuleCondition {
    std::string text;
    std::optional<bool> holds;
    std::string formula;
    std::map<std::string, RuleValue> values;

    explicit RuleCondition(const RuleValue &record) {
        detail::take(record, "text", text);
        detail::take(record, "holds", holds);
        detail::take(record, "formula", formula);
        detail::take(record, "values", values);
    }
};

/// Why a rule would or would not fire for a row.
struct RuleExplanation {
    std::string text;
    bool fires = false;
    std::vector<RuleCondition> conditions;

    explicit RuleExplanation(const RuleValue &record) {
        detail::take(record, "text", text);
        detail::take(record, "fires", fires);
        detail::take(record, "conditions", conditions);
    }
};

/// One transition that a row's machine could take.
struct TransitionExplanation {
    std::string target;
    bool fires = false;
    std::vector<RuleCondition> conditions;

    explicit TransitionExplanation(const RuleValue &record) {
        detail::take(record, "target", target);
        detail::take(record, "fires", fires);
        detail::take(record, "conditions", conditions);
    }
};

/// What a row's machine would do at its next step.
struct MachineExplanation {
    std::string text;
    std::string state;
    std::vector<TransitionExplanation> transitions;

    explicit MachineExplanation(const RuleValue &record) {
        detail::take(record, "text", text);
        detail::take(record, "state", state);
        detail::take(record, "transitions", transitions);
    }
};

/// What one rule has cost.
struct RuleProfile {
    std::string name;
    std::string file;
    uint32_t line = 0;
    uint64_t runs = 0;
    uint64_t rows = 0;
    uint64_t rows_one_by_one = 0;
    uint64_t nanoseconds = 0;
    bool is_on_blocks = false;
    std::string reason;

    explicit RuleProfile(const RuleValue &record) {
        detail::take(record, "name", name);
        detail::take(record, "file", file);
        detail::take(record, "line", line);
        detail::take(record, "runs", runs);
        detail::take(record, "rows", rows);
        detail::take(record, "rows_one_by_one", rows_one_by_one);
        detail::take(record, "nanoseconds", nanoseconds);
        detail::take(record, "is_on_blocks", is_on_blocks);
        detail::take(record, "reason", reason);
    }
};

} // namespace keel

#endif
