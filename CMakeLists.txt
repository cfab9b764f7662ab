# For FetchContent and add_subdirectory: has Cargo build the library, as keel::keel (shared) and keel::static.
cmake_minimum_required(VERSION 3.21)
project(keel LANGUAGES C)

set(KEEL_RUST_TARGET "" CACHE STRING "The Rust target to build Keel for, if it is not this machine's")
set(KEEL_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds Keel")

find_program(KEEL_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(KEEL_CARGO)
  execute_process(COMMAND "${KEEL_CARGO}" -vV OUTPUT_VARIABLE about_cargo WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endif()
if(NOT about_cargo MATCHES "host: ([^\r\n]+)")
  message(FATAL_ERROR "Building Keel needs Rust. Install it, or take Keel's C SDK, which is built already.")
endif()
set(rust_host "${CMAKE_MATCH_1}")

if(KEEL_RUST_TARGET)
  set(rust_target "${KEEL_RUST_TARGET}")
elseif(MINGW)
  set(rust_target x86_64-pc-windows-gnu)
elseif(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "To cross-compile Keel, set KEEL_RUST_TARGET to Rust's name for the platform.")
else()
  set(rust_target "${rust_host}")
endif()

set(output "${KEEL_CARGO_TARGET_DIR}/release")
set(cargo_options --locked --release --package keel-ffi --target-dir "${KEEL_CARGO_TARGET_DIR}")
set(cargo_environment "")
if(NOT rust_target STREQUAL rust_host)
  set(output "${KEEL_CARGO_TARGET_DIR}/${rust_target}/release")
  list(APPEND cargo_options --target "${rust_target}")
  # A GCC knows its platform. Any other linker is named in Cargo's own way.
  string(MAKE_C_IDENTIFIER "CARGO_TARGET_${rust_target}_LINKER" linker_variable)
  string(TOUPPER "${linker_variable}" linker_variable)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT DEFINED ENV{${linker_variable}})
    set(cargo_environment "${linker_variable}=${CMAKE_C_COMPILER}")
  endif()
endif()

include(cmake/keel-targets.cmake)
_keel_add_targets("${rust_target}" "${PROJECT_SOURCE_DIR}/include" "${output}" "${output}" GLOBAL)

get_target_property(shared keel::keel IMPORTED_LOCATION)
get_target_property(static keel::static IMPORTED_LOCATION)
get_property(import TARGET keel::keel PROPERTY IMPORTED_IMPLIB)
# Always a release build. Cargo decides what is stale, so this runs every time.
add_custom_target(keel_cargo ALL
  COMMAND "${CMAKE_COMMAND}" -E env ${cargo_environment} "${KEEL_CARGO}" build ${cargo_options}
  BYPRODUCTS "${shared}" "${static}" ${import}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
add_dependencies(keel::keel keel_cargo)
add_dependencies(keel::static keel_cargo)
