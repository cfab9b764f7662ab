// Keel's headers beside the macros of Qt, Unreal, windows.h, X11 and Apple's AssertMacros.h.
#ifdef _WIN32
#include <windows.h>
#endif

// Those libraries include the standard headers before they define their macros.
#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// No use of one of these compiles, wherever it stands.
#define CLASH @

// Qt.
#define signals public
#define slots CLASH
#define emit CLASH
#define foreach(...) CLASH
#define forever CLASH

// Unreal.
#define check(condition) ((condition) ? 7 : 0)
#define checkf(...) CLASH
#define verify(...) CLASH
#define ensure(...) CLASH
#define unimplemented(...) CLASH
#define PI CLASH

// X11 and Apple.
#define Always CLASH
#define Bool CLASH
#define None CLASH
#define Status CLASH
#define Success CLASH
#define nil CLASH
#define require(...) CLASH

#ifndef _WIN32
#define min(...) CLASH
#define max(...) CLASH
#define near CLASH
#define far CLASH
#define small CLASH
#define hyper CLASH
#define interface CLASH
#define pascal CLASH
#define TEXT(...) CLASH
#define CONST CLASH
#define DELETE CLASH
#define ERROR CLASH
#define IN CLASH
#define OPTIONAL CLASH
#define OUT CLASH
#endif

#include <keel.hpp>

// The macros still mean what they did.
class Widget {
signals:
    static constexpr int seven = check(true);
};
static_assert(Widget::seven == 7);

int main() {
    const std::array<float, 2> hunger = {1, 2};
    const KeelArray arrays[] = {keel::array(hunger)};
    auto agents = keel::make<KeelAgents>();
    keel_agents_set_signals(&agents, arrays, 1);
#undef signals
    if (agents.signals != arrays || agents.signal_count != 1) return 1;
    try {
        (keel::check)(keel_table_add_rows(0, 1, nullptr));
    } catch (const keel::Error &) {
        return 0;
    }
    return 1;
}
