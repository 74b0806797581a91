# For add_subdirectory and FetchContent: builds tare::tare, and the other libraries on top of it.
cmake_minimum_required(VERSION 3.13...3.25)
if(TARGET tare::tare)
  return()
endif()

# With a VERSION, this would give its own to a parent that has none.
project(tare LANGUAGES C)

get_filename_component(_tare_root "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/jansson.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/sources.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tare-standards.cmake")

# The parent's warnings are for its own code, and gcc complains of C++'s even with -w.
get_directory_property(options COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "^-W[-+=A-Za-z0-9]+$")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

# A static library of the sources that follow, built only if something links it. The parent's flags
# still choose the processor and the sanitizers, but these come last and win:
#   -O2             the way into and out of each timed span is tare's code, even in a Debug build
#   -fno-fast-math  NaN stands for what wasn't measured
#   -fno-lto        that way must be the same for every case, and not be inlined into some
#   -funwind-tables an exception from a C++ `prepare` passes through the library
#   -w -Wno-error   warnings also come in CMAKE_C_FLAGS, and are on by default
# SHELL: keeps CMake from dropping one that the parent has given earlier.
function(_tare_add_library target alias)
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${ARGN})
  add_library(${alias} ALIAS ${target})
  target_compile_options(${target} PRIVATE
    "SHELL:-std=c11 -O2 -fno-fast-math -fno-lto -funwind-tables -w -Wno-error")
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE _DARWIN_C_SOURCE)
  target_include_directories(${target} BEFORE PRIVATE "${_tare_root}/include")
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11
    C_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD OFF
    C_CLANG_TIDY "" C_CPPCHECK "" C_CPPLINT "" C_INCLUDE_WHAT_YOU_USE "")
endfunction()

_tare_library_sources(sources)
_tare_add_library(tare tare::tare ${sources})
set_target_properties(tare PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_features(tare INTERFACE ${_tare_standards})
target_include_directories(tare BEFORE PRIVATE
  "${_tare_root}/framework" "${_tare_root}/instruments")
target_include_directories(tare PRIVATE "${tare_JANSSON_INCLUDE_DIR}")
target_include_directories(tare SYSTEM INTERFACE "${_tare_root}/include")
target_link_libraries(tare PRIVATE "${tare_JANSSON_LIBRARY}" -lpthread -lm ${CMAKE_DL_LIBS})
if(APPLE)
  target_link_libraries(tare PRIVATE -liconv)
endif()

_tare_sources(sources framework/main main_source)
_tare_add_library(tare-main tare::main ${sources})
target_link_libraries(tare-main PUBLIC tare)

_tare_sources(sources framework/gbench gbench_source)
_tare_add_library(tare-gbench tare::gbench ${sources})
target_include_directories(tare-gbench BEFORE PUBLIC "${_tare_root}/include/tare-gbench")
target_link_libraries(tare-gbench PUBLIC tare)

_tare_sources(sources framework/gbench gbench_main_source)
_tare_add_library(tare-gbench-main tare::gbench-main ${sources})
target_link_libraries(tare-gbench-main PUBLIC tare-gbench)
