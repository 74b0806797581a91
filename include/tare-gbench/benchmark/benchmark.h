/* Google Benchmark's interface, on tare. docs/from-google-benchmark.md lists the differences. */
#ifndef TARE_GBENCH_BENCHMARK_H
#define TARE_GBENCH_BENCHMARK_H

/* A suite's own warnings were chosen without this header in mind. */
#ifndef TARE_GBENCH_WARNINGS
#pragma GCC system_header
#endif

/* Suites count on getting these with it. */
#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tare/family.h"
#include "tare/macros.h"
#include "tare/program.h"
#include "tare/reporters.h"
#include "tare/state.h"

#endif
