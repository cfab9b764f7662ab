# A user's project. `cargo xtask test packages` copies it out of the checkout, with the sources that it names.
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES C CXX)

# The generator expression keeps Visual Studio from adding a folder for the configuration.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}/programs>")
set(CMAKE_CXX_STANDARD 17)
file(GLOB sample examples/c/*.c)

# Keel comes in by the lines of docs/install.md, which the suite puts in this file.
add_executable(game ${sample})
include(manual.cmake)

if(keel_FOUND)
  find_package(keel 999 CONFIG QUIET)
  if(keel_FOUND)
    message(FATAL_ERROR "Keel ${keel_VERSION} passed for version 999")
  endif()
  find_package(keel 0.0.1 CONFIG REQUIRED)
  find_package(keel "${WANTED_VERSION}" EXACT CONFIG REQUIRED)
endif()

add_executable(shared ${sample})
target_link_libraries(shared PRIVATE keel::keel)
if(WIN32)
  add_custom_command(TARGET shared POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "$<TARGET_FILE:keel::keel>" "$<TARGET_FILE_DIR:shared>")
endif()

add_executable(static ${sample})
target_link_libraries(static PRIVATE keel::static)

add_executable(wrapper tests/native/smoke/wrapper.cpp)
target_link_libraries(wrapper PRIVATE keel::static)
