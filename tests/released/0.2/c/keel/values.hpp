// The values that go into the rules, and come out. Include <keel.hpp>, not this.
#ifndef KEEL_VALUES_HPP
#define KEEL_VALUES_HPP

#include <memory>

#include "tables.hpp"

namespace keel {

/// An argument or a result of the rules. Whole numbers, `Fixed`, bools, text and vectors convert to it, and `as`
/// converts back. The default is no value, which rules read as `none`. Copies and parts share their memory.
class RuleValue {
public:
    RuleValue() = default;
    template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
    RuleValue(T whole) : RuleValue(std::is_same_v<T, bool> ? KEEL_RULE_BOOL : KEEL_RULE_INT, to_number(whole)) {}
    RuleValue(Fixed number) : RuleValue(KEEL_RULE_FIXED, number.bits) {}
    template <class T, std::enable_if_t<std::is_convertible_v<const T &, std::string_view>, int> = 0>
    RuleValue(const T &given) {
        const std::string_view text = given;
        std::vector<KeelRuleValue> heads(text.size() / sizeof(KeelRuleValue) + 2);
        heads[0] = {KEEL_RULE_TEXT, static_cast<uint32_t>(text.size()), 0};
        text.copy(reinterpret_cast<char *>(&heads[1]), text.size());
        *this = adopt(std::move(heads));
    }
    template <class T> RuleValue(const std::vector<T> &items) {
        std::vector<KeelRuleValue> heads{{KEEL_RULE_LIST, static_cast<uint32_t>(items.size()), 0}};
        for (const T &item : items)
            RuleValue(item).append_to(heads);
        *this = adopt(std::move(heads));
    }
    template <class Key, class T> RuleValue(const std::map<Key, T> &entries) {
        std::vector<KeelRuleValue> heads{{KEEL_RULE_MAP, static_cast<uint32_t>(entries.size()), 0}};
        for (const auto &[key, value] : entries) {
            RuleValue(key).append_to(heads);
            RuleValue(value).append_to(heads);
        }
        *this = adopt(std::move(heads));
    }

    static RuleValue date(KeelDate hours) { return {KEEL_RULE_DATE, hours}; }
    static RuleValue being(uint32_t id) { return {KEEL_RULE_BEING, id}; }

    /// Decodes the payload of an event of the rules, or of KEEL_EVENT_ACTION_REFUSED.
    static RuleValue read(const std::vector<uint8_t> &payload) { return ask(keel_rule_value_read, payload); }

    /// As `keel::list`, for a function that gives a value.
    template <class Function, class... Arguments>
    static RuleValue ask(Function function, const Arguments &...arguments) {
        std::array<KeelRuleValue, 128> usual;
        size_t needed = 0;
        KeelStatus status = attempt(function, arguments..., usual.data(), usual.size(), &needed);
        std::vector<KeelRuleValue> heads;
        while (status == KEEL_ERROR_BUFFER_TOO_SMALL) {
            heads.resize(needed);
            status = attempt(function, arguments..., heads.data(), heads.size(), &needed);
        }
        check(status);
        if (heads.empty() && needed == 1 && usual[0].kind < KEEL_RULE_LIST) return {usual[0].kind, usual[0].number};
        if (heads.empty()) heads.assign(usual.data(), usual.data() + needed);
        return adopt(std::move(heads));
    }

    /// Its form in C, which lasts as long as this does.
    const KeelRuleValue *data() const { return heads_ ? heads_.get() : &lone_; }
    /// A `KEEL_RULE_*`.
    uint32_t kind() const { return data()->kind; }
    /// Whether it is no value, no row or no being.
    bool is_none() const { return kind() == KEEL_RULE_NOTHING || (is_id() && data()->number == 0); }
    /// How many items a list has, or keys a map; zero for anything else.
    size_t size() const { return kind() >= KEEL_RULE_LIST ? data()->count : 0; }

    /// A list's item. It walks there, so use `as<std::vector<RuleValue>>()` to visit them all.
    RuleValue operator[](size_t index) const {
        expect(kind() == KEEL_RULE_LIST, "a list");
        if (index >= size()) detail::raise(KEEL_ERROR_NOT_FOUND, "the list has no item " + std::to_string(index));
        return part(keel_rule_value_item(data(), index));
    }
    /// What a map has under a key that is text, or no value.
    RuleValue operator[](const std::string &key) const {
        expect(kind() == KEEL_RULE_MAP, "a map");
        return part(keel_rule_value_find(data(), key.c_str()));
    }

    /// It as a whole number (ids and dates too), `Fixed`, `double`, `bool`, `std::string`, a `std::vector`, a
    /// `std::map` or a `std::optional` of such, or any type that is made from a `RuleValue`. Another kind of value is
    /// refused.
    template <class T> T as() const {
        const int64_t number = data()->number;
        if constexpr (std::is_same_v<T, bool>) {
            expect(kind() == KEEL_RULE_BOOL, "a bool");
            return number != 0;
        } else if constexpr (std::is_integral_v<T>) {
            expect(kind() == KEEL_RULE_INT || kind() == KEEL_RULE_DATE || is_id(), "a whole number");
            const auto whole = static_cast<T>(number);
            if (static_cast<int64_t>(whole) != number || (std::is_unsigned_v<T> && number < 0))
                detail::raise(KEEL_ERROR_OVERFLOW, std::to_string(number) + " does not fit the type");
            return whole;
        } else if constexpr (std::is_same_v<T, Fixed>) {
            expect(kind() == KEEL_RULE_INT || kind() == KEEL_RULE_FIXED, "a number");
            return kind() == KEEL_RULE_INT ? Fixed::from_int(as<int32_t>()) : Fixed{number};
        } else if constexpr (std::is_floating_point_v<T>) {
            return static_cast<T>(kind() == KEEL_RULE_INT ? static_cast<double>(number) : as<Fixed>().to_double());
        } else if constexpr (std::is_same_v<T, std::string>) {
            expect(kind() == KEEL_RULE_TEXT, "text");
            return {keel_rule_value_text(data()), data()->count};
        } else {
            return as_composite(static_cast<T *>(nullptr));
        }
    }

private:
    RuleValue(uint32_t kind, int64_t number) : lone_{kind, 0, number} {}

    template <class T> static int64_t to_number(T whole) {
        const auto number = static_cast<int64_t>(whole);
        if (std::is_unsigned_v<T> && number < 0)
            detail::raise(KEEL_ERROR_OVERFLOW, std::to_string(whole) + " does not fit an int of the rules");
        return number;
    }

    static RuleValue adopt(std::vector<KeelRuleValue> heads) {
        const auto shared = std::make_shared<const std::vector<KeelRuleValue>>(std::move(heads));
        RuleValue value;
        value.heads_ = {shared, shared->data()};
        return value;
    }

    RuleValue part(const KeelRuleValue *head) const {
        RuleValue value;
        value.heads_ = {heads_, head};
        return value;
    }

    bool is_id() const { return kind() == KEEL_RULE_ROW || kind() == KEEL_RULE_BEING; }

    void expect(bool holds, const char *wanted) const {
        if (!holds)
            detail::raise(KEEL_ERROR_WRONG_TYPE, "a value of the kind " + std::to_string(kind()) + " is not " + wanted);
    }

    void append_to(std::vector<KeelRuleValue> &heads) const {
        heads.insert(heads.end(), data(), keel_rule_value_next(data()));
    }

    template <class T> T as_composite(T *) const { return T(*this); }
    template <class T> std::optional<T> as_composite(std::optional<T> *) const {
        return is_none() ? std::nullopt : std::optional<T>(as<T>());
    }
    template <class T> std::vector<T> as_composite(std::vector<T> *) const {
        expect(kind() == KEEL_RULE_LIST, "a list");
        std::vector<T> items;
        for (const KeelRuleValue *item = data() + 1; items.size() < size(); item = keel_rule_value_next(item))
            items.push_back(part(item).as<T>());
        return items;
    }
    template <class Key, class T> std::map<Key, T> as_composite(std::map<Key, T> *) const {
        expect(kind() == KEEL_RULE_MAP, "a map");
        std::map<Key, T> entries;
        const KeelRuleValue *key = data() + 1;
        for (size_t left = size(); left > 0; left--) {
            const KeelRuleValue *value = keel_rule_value_next(key);
            entries.emplace(part(key).as<Key>(), part(value).as<T>());
            key = keel_rule_value_next(value);
        }
        return entries;
    }

    KeelRuleValue lone_{};
    std::shared_ptr<const KeelRuleValue> heads_;
};

} // namespace keel

#endif
