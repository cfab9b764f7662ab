// Keel for C++17: owning handles, exceptions, containers, and subsystems as classes. MIT licence.
// It is a thin layer over keel.h, whose functions take these objects as they are. See docs/cpp.md.
#ifndef KEEL_HPP
#define KEEL_HPP

#include "keel/calls.hpp"
#include "keel/parts.hpp"
#include "keel/runtime.hpp"

#undef KEEL_HAS_EXCEPTIONS

#endif
