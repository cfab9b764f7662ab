// Calls any function of keel.h with C++ arguments and results. Include <keel.hpp>, not this.
#ifndef KEEL_CALLS_HPP
#define KEEL_CALLS_HPP

#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../keel.h"

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define KEEL_HAS_EXCEPTIONS 1
#else
#define KEEL_HAS_EXCEPTIONS 0
#endif

namespace keel {

/// A refused call: its status, and the sentence that names the cause.
class Error : public std::runtime_error {
public:
    Error(KeelStatus status, const std::string &cause) : std::runtime_error(cause), status_(status) {}
    KeelStatus status() const noexcept { return status_; }

private:
    KeelStatus status_;
};

namespace detail {

[[noreturn]] inline void raise([[maybe_unused]] KeelStatus status, const std::string &cause) {
#if KEEL_HAS_EXCEPTIONS
    throw Error(status, cause);
#else
    std::fprintf(stderr, "Keel: %s\n", cause.c_str());
    std::abort();
#endif
}

} // namespace detail

/// Throws Error unless the status is KEEL_OK. Without exceptions, it prints the cause and aborts.
inline void check(KeelStatus status) {
    if (status == KEEL_OK) return;
    size_t length = 0;
    keel_last_error(nullptr, 0, &length);
    std::string cause(length, '\0');
    keel_last_error(cause.data(), length + 1, nullptr);
    detail::raise(status, cause);
}

/// Q32.32 fixed point. Arithmetic saturates and rounds down, exactly as in the library.
struct Fixed {
    KeelFixed bits = 0;

    static Fixed from_int(int64_t whole) { return {keel_fixed_from_int(whole)}; }
    static Fixed parse(std::string_view decimal) {
        Fixed value;
        check(keel_fixed_parse(decimal.data(), decimal.size(), &value.bits));
        return value;
    }
    double to_double() const { return keel_fixed_to_double(bits); }
    int64_t floor() const { return keel_fixed_floor_to_int(bits); }

    friend Fixed operator+(Fixed a, Fixed b) { return {keel_fixed_add(a.bits, b.bits)}; }
    friend Fixed operator-(Fixed a, Fixed b) { return {keel_fixed_subtract(a.bits, b.bits)}; }
    friend Fixed operator*(Fixed a, Fixed b) { return {keel_fixed_multiply(a.bits, b.bits)}; }
    friend Fixed operator/(Fixed a, Fixed b) {
        check(keel_fixed_divide(a.bits, b.bits, &a.bits));
        return a;
    }
    friend bool operator==(Fixed a, Fixed b) { return a.bits == b.bits; }
    friend bool operator!=(Fixed a, Fixed b) { return a.bits != b.bits; }
    friend bool operator<(Fixed a, Fixed b) { return a.bits < b.bits; }
    friend bool operator>(Fixed a, Fixed b) { return a.bits > b.bits; }
    friend bool operator<=(Fixed a, Fixed b) { return a.bits <= b.bits; }
    friend bool operator>=(Fixed a, Fixed b) { return a.bits >= b.bits; }
};

/// In place of a list of rows, provinces or agents: all of them.
inline constexpr struct AllRows {
} all_rows;

namespace detail {

template <class T, class = void> inline constexpr bool is_growable = false;
template <class T> inline constexpr bool is_growable<T, std::void_t<decltype(T::struct_size)>> = true;
template <class T, class = void> inline constexpr bool is_range = false;
template <class T>
inline constexpr bool is_range<T, std::void_t<decltype(std::data(std::declval<const T &>()))>> = true;

template <class T> constexpr KeelType type_of() {
    if constexpr (std::is_same_v<T, Fixed>) {
        return KEEL_TYPE_FIXED;
    } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
        return std::is_same_v<T, float> ? KEEL_TYPE_F32 : KEEL_TYPE_F64;
    } else if constexpr (std::is_signed_v<T>) {
        static_assert(std::is_integral_v<T> && sizeof(T) >= 4, "Keel has no such element type");
        return sizeof(T) == 4 ? KEEL_TYPE_I32 : KEEL_TYPE_I64;
    } else {
        static_assert(std::is_unsigned_v<T>, "Keel has no such element type");
        return sizeof(T) == 1   ? KEEL_TYPE_U8
               : sizeof(T) == 2 ? KEEL_TYPE_U16
               : sizeof(T) == 4 ? KEEL_TYPE_U32
                                : KEEL_TYPE_U64;
    }
}

struct Count {
    size_t elements, element_size;
};

/// The C arguments that one C++ argument stands for.
template <class T> auto expand(const T &argument) {
    if constexpr (std::is_null_pointer_v<T>) {
        return std::tuple(nullptr);
    } else if constexpr (std::is_same_v<T, AllRows>) {
        return std::tuple(nullptr, SIZE_MAX);
    } else if constexpr (std::is_same_v<T, Fixed>) {
        return std::tuple(argument.bits);
    } else if constexpr (std::is_convertible_v<const T &, std::string_view>) {
        const std::string_view text = argument;
        return std::tuple(text.data(), text.size());
    } else if constexpr (is_range<T>) {
        return std::tuple(std::data(argument), Count{std::size(argument), sizeof(*std::data(argument))});
    } else if constexpr (is_growable<T>) {
        return std::tuple(&argument);
    } else {
        return std::tuple<const T &>(argument);
    }
}

/// A container's length is in bytes where the parameter `Before` it is untyped.
template <class Before, class T> decltype(auto) settle(const T &argument) {
    if constexpr (std::is_same_v<T, Count>) {
        return argument.elements * (std::is_same_v<Before, const void *> ? argument.element_size : 1);
    } else {
        return argument;
    }
}

template <class... Parameters, class Expanded, size_t... At>
KeelStatus invoke(KeelStatus (*function)(Parameters...), const Expanded &arguments, std::index_sequence<At...>) {
    return function(settle<std::tuple_element_t<At, std::tuple<Count, Parameters...>>>(std::get<At>(arguments))...);
}

template <class... Parameters, class... Expanded>
KeelStatus invoke(KeelStatus (*function)(Parameters...), const std::tuple<Expanded...> &arguments) {
    static_assert(sizeof...(Expanded) == sizeof...(Parameters), "the function takes another number of arguments");
    return detail::invoke(function, arguments, std::index_sequence_for<Expanded...>{});
}

template <size_t FromEnd, class... Parameters>
using Parameter = std::tuple_element_t<sizeof...(Parameters) - FromEnd, std::tuple<Parameters...>>;

/// Calls again with more room for as long as the output does not fit, since another thread may add to it.
template <class Container, class Call> Container fill(size_t spare, Call call) {
    Container output;
    size_t needed = 0;
    KeelStatus status = KEEL_ERROR_BUFFER_TOO_SMALL;
    while (status == KEEL_ERROR_BUFFER_TOO_SMALL) {
        output.resize(needed + spare);
        status = call(output.data(), output.size(), &needed);
        if (needed + spare <= output.size()) break;
    }
    check(status);
    output.resize(needed);
    return output;
}

} // namespace detail

/// One of Keel's structs, with its size set and every other field at its default.
template <class T> T make() {
    T value{};
    if constexpr (detail::is_growable<T>) value.struct_size = sizeof(T);
    return value;
}

/// Describes a container of numbers as a bulk array.
template <class Range> KeelArray array(const Range &values) {
    return keel_array(detail::type_of<std::decay_t<decltype(*std::data(values))>>(), std::data(values),
                      std::size(values));
}

/// Describes one member across a container of structs as a bulk array.
template <class Range, class Struct, class Member> KeelArray array(const Range &structs, Member Struct::*member) {
    const size_t count = std::size(structs);
    KeelArray described =
        keel_array(detail::type_of<Member>(), count != 0 ? &(std::data(structs)->*member) : nullptr, count);
    described.stride = sizeof(*std::data(structs));
    return described;
}

/// Calls a function and returns its status. A text or a container stands for its pointer and its
/// length (in bytes for a `const void *`), and one of Keel's structs for a pointer to it.
template <class... Parameters, class... Arguments>
[[nodiscard]] KeelStatus attempt(KeelStatus (*function)(Parameters...), const Arguments &...arguments) {
    return detail::invoke(function, std::tuple_cat(detail::expand(arguments)...));
}

/// As attempt, but a refusal throws.
template <class... Parameters, class... Arguments>
void call(KeelStatus (*function)(Parameters...), const Arguments &...arguments) {
    check(attempt(function, arguments...));
}

/// As call, for a function whose last parameter is an output, which it returns.
template <class... Parameters, class... Arguments>
auto get(KeelStatus (*function)(Parameters...), const Arguments &...arguments) {
    auto output = make<std::remove_pointer_t<detail::Parameter<1, Parameters...>>>();
    call(function, arguments..., &output);
    return output;
}

/// As call, for a function that ends in a buffer for a text or a list. It returns a string or a vector.
template <class... Parameters, class... Arguments>
auto list(KeelStatus (*function)(Parameters...), const Arguments &...arguments) {
    constexpr bool has_stride = std::is_same_v<detail::Parameter<3, Parameters...>, size_t>;
    using Pointee = std::remove_pointer_t<detail::Parameter<(has_stride ? 4 : 3), Parameters...>>;
    using Element = std::conditional_t<std::is_void_v<Pointee>, uint8_t, Pointee>;
    constexpr bool is_text = std::is_same_v<Element, char>;
    using Container = std::conditional_t<is_text, std::string, std::vector<Element>>;
    return detail::fill<Container>(is_text ? 1 : 0, [&](Element *buffer, size_t capacity, size_t *needed) {
        const auto inputs = std::tuple_cat(detail::expand(arguments)...);
        if constexpr (has_stride) {
            return detail::invoke(function,
                                  std::tuple_cat(inputs, std::tuple(buffer, capacity, sizeof(Element), needed)));
        } else {
            return detail::invoke(function, std::tuple_cat(inputs, std::tuple(buffer, capacity, needed)));
        }
    });
}

/// Says that a handle belongs to something else, as in `Table(keel::borrowed, handle)`.
inline constexpr struct Borrowed {
} borrowed;

/// Owns a handle, unless it is borrowed, and converts to it. A part that a world has adopted outlives this.
template <KeelStatus (*Destroy)(uint64_t)> class Owner {
public:
    Owner() = default;
    explicit Owner(uint64_t handle) noexcept : handle_(handle) {}
    Owner(Borrowed, uint64_t handle) noexcept : handle_(handle), owns_(false) {}
    Owner(Owner &&other) noexcept : handle_(other.release()), owns_(other.owns_) {}
    Owner &operator=(Owner &&other) noexcept {
        Owner old(std::move(other));
        std::swap(handle_, old.handle_);
        std::swap(owns_, old.owns_);
        return *this;
    }
    Owner(const Owner &) = delete;
    Owner &operator=(const Owner &) = delete;
    ~Owner() {
        if (owns_) Destroy(handle_);
    }

    operator uint64_t() const noexcept { return handle_; }
    /// Gives the handle up without destroying it.
    uint64_t release() noexcept { return std::exchange(handle_, 0); }

private:
    uint64_t handle_ = 0;
    bool owns_ = true;
};

} // namespace keel

#endif
