// Tables, and the declarations of their columns. Include <keel.hpp>, not this.
#ifndef KEEL_TABLES_HPP
#define KEEL_TABLES_HPP

#include <array>
#include <initializer_list>
#include <map>
#include <optional>

#include "calls.hpp"

namespace keel {

/// As a bulk call's flags: an id that names no row is passed over, and reads as zero.
inline constexpr uint32_t skip_gone = KEEL_ROWS_SKIP_GONE;

/// Operands of a table's column operations.
inline KeelOperand column(uint32_t id) { return {sizeof(KeelOperand), KEEL_OPERAND_COLUMN, id}; }
inline KeelOperand constant(int64_t whole) { return {sizeof(KeelOperand), KEEL_OPERAND_INT, whole}; }
inline KeelOperand constant(Fixed value) { return {sizeof(KeelOperand), KEEL_OPERAND_FIXED, value.bits}; }

namespace detail {

template <class T, class = void> inline constexpr bool is_map = false;
template <class T> inline constexpr bool is_map<T, std::void_t<typename T::mapped_type>> = true;
template <class T> inline constexpr bool is_vector = false;
template <class T> inline constexpr bool is_vector<std::vector<T>> = true;

/// Bools travel as bytes, since a `std::vector<bool>` has no array, and the library may write a 2.
template <class T> using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

template <class Range> const Range &stored(const Range &values) { return values; }
inline std::vector<uint8_t> stored(const std::vector<bool> &values) { return {values.begin(), values.end()}; }

template <class T> KeelArray one(const T &value) { return keel_array(type_of<T>(), &value, 1); }

/// What `call(array, needed)` reads.
template <class T, class Call> std::vector<T> read_all(Call call) {
    auto values = fill<std::vector<Stored<T>>>(0, [&](Stored<T> *cells, size_t capacity, size_t *needed) {
        return call(keel_array(type_of<Stored<T>>(), cells, capacity), needed);
    });
    if constexpr (std::is_same_v<T, bool>) {
        return {values.begin(), values.end()};
    } else {
        return values;
    }
}

/// A map's keys and its values, each side by side.
template <class Entries> auto split(const Entries &entries) {
    std::pair<std::vector<typename Entries::key_type>, std::vector<Stored<typename Entries::mapped_type>>> halves;
    for (const auto &[key, value] : entries) {
        halves.first.push_back(key);
        halves.second.push_back(value);
    }
    return halves;
}

/// An owned copy of a bulk array.
struct Numbers {
    KeelType type;
    size_t count;
    std::vector<uint8_t> bytes;

    explicit Numbers(const KeelArray &values, size_t width)
        : type(values.element_type), count(values.count),
          bytes(static_cast<const uint8_t *>(values.data), static_cast<const uint8_t *>(values.data) + count * width) {}
    template <class Range> static Numbers of(const Range &values) {
        return Numbers(array(values), sizeof(*std::data(values)));
    }
};

} // namespace detail

/// A column's declaration. A `KEEL_COLUMN_*` converts to it.
class Column {
public:
    Column(uint32_t type) : type_(type), item_{type, 0, {}} {}

    /// The id of a row of `target`. Unless both are one table or of one map, a world must have adopted both.
    static Column link(KeelTable target) { return {KEEL_COLUMN_LINK, {}, {KEEL_COLUMN_LINK, target, {}}}; }
    /// The id of a being of one concept.
    static Column being(std::string_view concept_name) {
        return {KEEL_COLUMN_BEING, {}, {KEEL_COLUMN_BEING, 0, std::string(concept_name)}};
    }
    static Column list(const Column &items) { return {KEEL_COLUMN_LIST, {}, items.as_item()}; }
    static Column map(const Column &keys, const Column &values) {
        return {KEEL_COLUMN_MAP, keys.as_item(), values.as_item()};
    }

    /// For links: a row is removed with the row that it names. Otherwise the link becomes 0.
    Column &cascade() {
        cascade_ = true;
        return *this;
    }
    /// Adds a name that older saves know the column by.
    Column &formerly(std::string_view name) {
        former_names_.append(name).push_back('\n');
        return *this;
    }
    /// What a new cell holds: anything that `Table::set` takes.
    template <class T> Column &first(const T &value) {
        if constexpr (std::is_convertible_v<const T &, std::string_view>) {
            first_text_ = value;
        } else if constexpr (detail::is_map<T>) {
            const auto [keys, values] = detail::split(value);
            first_keys_ = detail::Numbers::of(keys);
            first_ = detail::Numbers::of(values);
        } else if constexpr (detail::is_range<T> || detail::is_vector<T>) {
            first_ = detail::Numbers::of(detail::stored(value));
        } else {
            first_ = detail::Numbers::of(std::array{value});
        }
        return *this;
    }

private:
    friend struct Table;

    struct Item {
        uint32_t type;
        KeelTable target;
        std::optional<std::string> concept_name;
    };

    Column(uint32_t type, Item key, Item item) : type_(type), key_(std::move(key)), item_(std::move(item)) {}

    Item as_item() const {
        if (cascade_ || first_ || first_text_ || !former_names_.empty()) {
            detail::raise(KEEL_ERROR_INVALID_ARGUMENT,
                          "only a whole column has a first value, former names or a cascade");
        }
        return {type_, item_.target, item_.concept_name};
    }

    uint32_t declare(KeelTable table, std::string_view name) const {
        const auto text = [](const std::optional<std::string> &given) {
            return given ? std::pair(given->data(), given->size()) : std::pair<const char *, size_t>();
        };
        const auto describe = [](const std::optional<detail::Numbers> &given, KeelArray &room) {
            return given ? &(room = keel_array(given->type, given->bytes.data(), given->count)) : nullptr;
        };
        KeelArray values;
        KeelArray keys;
        auto options = make<KeelColumnOptions>();
        options.column_type = type_;
        options.item_type = item_.type;
        options.key_type = key_.type;
        options.target = item_.target;
        options.key_target = key_.target;
        options.cascade = cascade_ ? 1 : 0;
        options.first = describe(first_, values);
        options.first_keys = describe(first_keys_, keys);
        options.former_names = former_names_.data();
        options.former_names_length = former_names_.size();
        std::tie(options.item_concept, options.item_concept_length) = text(item_.concept_name);
        std::tie(options.key_concept, options.key_concept_length) = text(key_.concept_name);
        std::tie(options.first_text, options.first_text_length) = text(first_text_);
        return get(keel_table_declare_column, table, name, options);
    }

    uint32_t type_;
    Item key_{}, item_;
    bool cascade_ = false;
    std::string former_names_;
    std::optional<std::string> first_text_;
    std::optional<detail::Numbers> first_, first_keys_;
};

/// Which rows of one column differ since a revision. Keep it, and give it to `Table::changes` each frame.
struct RowChanges {
    /// The revision that the next question compares with. At 0, every row is listed.
    uint64_t revision = 0;
    /// The revision was 0 or too old, so `changed` has every row, and any other is gone.
    bool everything = false;
    /// The rows that were added or changed, and those that were removed, each ascending.
    std::vector<uint32_t> changed, removed;
};

/// Rows with stable ids, and typed columns. `rows` is a container of ids, or `all_rows`; `flags` is 0 or `skip_gone`.
///
/// A cell is a number, a `bool`, a `KeelDate`, a `std::string`, a `std::vector` for a list or a `std::map` for a map.
struct Table : Owner<keel_table_destroy> {
    using Owner::Owner;

    static Table create() { return Table(keel::get(keel_table_create)); }

    /// Adds a column of zeros, or gives the one that has this name and type already.
    uint32_t add_column(std::string_view name, uint32_t type) const {
        return keel::get(keel_table_add_column, *this, name, type);
    }
    /// The same for any column. One that is there already takes the rest of the declaration.
    uint32_t add_column(std::string_view name, const Column &declaration) const {
        return declaration.declare(*this, name);
    }
    uint32_t find_column(std::string_view name) const { return keel::get(keel_table_find_column, *this, name); }

    /// Returns the id of the first; the others follow it.
    uint32_t add_rows(size_t count) const { return keel::get(keel_table_add_rows, *this, count); }
    template <class Rows = std::initializer_list<uint32_t>>
    void remove_rows(const Rows &rows, uint32_t flags = 0) const {
        call(keel_table_remove_rows_with, *this, rows, flags);
    }
    std::vector<uint32_t> rows() const { return list(keel_table_list_rows, *this); }

    template <class T, class Rows = AllRows>
    std::vector<T> read(uint32_t column, const Rows &rows = {}, uint32_t flags = 0) const {
        return detail::read_all<T>([&](const KeelArray &cells, size_t *needed) {
            return attempt(keel_table_read_with, *this, column, rows, flags, cells, needed);
        });
    }
    template <class Values, class Rows = AllRows>
    void write(uint32_t column, const Values &values, const Rows &rows = {}, uint32_t flags = 0) const {
        call(keel_table_write_with, *this, column, rows, flags, array(detail::stored(values)));
    }
    /// Gives the rows one value.
    template <class T, class Rows = AllRows>
    void fill(uint32_t column, const T &value, const Rows &rows = {}, uint32_t flags = 0) const {
        if constexpr (std::is_convertible_v<const T &, std::string_view>) {
            call(keel_table_write_text, *this, column, rows, flags, value);
        } else if constexpr (detail::is_map<T>) {
            const auto [keys, values] = detail::split(value);
            call(keel_table_edit_entries, *this, column, rows, flags, KEEL_ENTRIES_REPLACE, array(keys), array(values));
        } else if constexpr (detail::is_range<T> || detail::is_vector<T>) {
            call(keel_table_edit_list, *this, column, rows, flags, KEEL_LIST_REPLACE, array(detail::stored(value)));
        } else {
            call(keel_table_write_with, *this, column, rows, flags | KEEL_ROWS_ONE_VALUE, detail::one(value));
        }
    }
    void compute(uint32_t target, uint32_t operation, const KeelOperand &left, const KeelOperand &right) const {
        call(keel_table_compute, *this, target, operation, left, right);
    }

    /// One cell.
    template <class T> T get(uint32_t column, uint32_t row) const {
        if constexpr (std::is_same_v<T, std::string>) {
            return list(keel_table_read_text, *this, column, row);
        } else if constexpr (detail::is_map<T>) {
            return entries<T>(column, row);
        } else if constexpr (detail::is_vector<T>) {
            return detail::read_all<typename T::value_type>([&](const KeelArray &items, size_t *needed) {
                return attempt(keel_table_read_items, *this, column, row, items, needed);
            });
        } else {
            detail::Stored<T> value{};
            call(keel_table_read, *this, column, &row, 1U, detail::one(value), nullptr);
            return static_cast<T>(value);
        }
    }
    template <class T> void set(uint32_t column, uint32_t row, const T &value) const {
        fill(column, value, std::array{row});
    }

    /// Adds an item at the end of a row's list.
    template <class T> void append(uint32_t column, uint32_t row, T item) const {
        call(keel_table_edit_list, *this, column, &row, 1U, 0U, KEEL_LIST_APPEND, detail::one(item));
    }
    /// Removes the first equal item from a row's list, if there is one.
    template <class T> void remove_item(uint32_t column, uint32_t row, T item) const {
        call(keel_table_edit_list, *this, column, &row, 1U, 0U, KEEL_LIST_REMOVE, detail::one(item));
    }

    /// The value of a key in a row's map, or zero.
    template <class T, class Key> T get_entry(uint32_t column, uint32_t row, Key key) const {
        detail::Stored<T> value{};
        call(keel_table_look_up, *this, column, row, detail::one(key), detail::one(value));
        return static_cast<T>(value);
    }
    /// An entry that becomes zero is gone.
    template <class Key, class T> void set_entry(uint32_t column, uint32_t row, Key key, T value) const {
        call(keel_table_edit_entries, *this, column, &row, 1U, 0U, KEEL_ENTRIES_SET, detail::one(key),
             detail::one(value));
    }
    /// The sum saturates.
    template <class Key, class T> void add_to_entry(uint32_t column, uint32_t row, Key key, T amount) const {
        call(keel_table_edit_entries, *this, column, &row, 1U, 0U, KEEL_ENTRIES_ADD, detail::one(key),
             detail::one(amount));
    }

    /// Lists what differs since `found.revision` and moves that on, reusing the memory. False if nothing does.
    bool changes(uint32_t column, RowChanges &found) const {
        auto info = make<KeelChangesInfo>();
        std::vector<uint32_t> &ids = found.changed;
        size_t needed = ids.size();
        KeelStatus status = KEEL_ERROR_BUFFER_TOO_SMALL;
        while (status == KEEL_ERROR_BUFFER_TOO_SMALL) {
            ids.resize(needed);
            status = keel_table_list_changes(*this, column, found.revision, &info, ids.data(), ids.size(), &needed);
        }
        check(status);
        found.removed.assign(ids.data() + info.changed_count, ids.data() + needed);
        ids.resize(info.changed_count);
        found.revision = info.revision;
        found.everything = info.everything != 0;
        return needed != 0 || found.everything;
    }

private:
    template <class Entries> Entries entries(uint32_t column, uint32_t row) const {
        std::vector<typename Entries::key_type> keys;
        const auto values = detail::read_all<typename Entries::mapped_type>([&](const KeelArray &room, size_t *needed) {
            keys.resize(room.count);
            return attempt(keel_table_read_entries, *this, column, row, array(keys), room, needed);
        });
        Entries found;
        for (size_t at = 0; at < values.size(); at++)
            found.emplace(keys[at], values[at]);
        return found;
    }
};

} // namespace keel

#endif
