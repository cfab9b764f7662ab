// Keel for C++17: owning handles, exceptions, containers, and subsystems as classes. MIT licence.
// It is a thin layer over keel.h, whose functions take these objects as they are. See docs/cpp.md.
#ifndef KEEL_HPP
#define KEEL_HPP

// Unreal defines this as a macro, which is set aside until the end of the header.
#pragma push_macro("check")
#undef check

#include "keel/calls.hpp"
#include "keel/forks.hpp"
#include "keel/grids.hpp"
#include "keel/match.hpp"
#include "keel/parts.hpp"
#include "keel/rules.hpp"
#include "keel/runtime.hpp"
#include "keel/tables.hpp"
#include "keel/tooltips.hpp"
#include "keel/values.hpp"
#include "keel/views.hpp"

#undef KEEL_HAS_EXCEPTIONS
#pragma pop_macro("check")

#endif
