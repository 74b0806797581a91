/* The FLAGS_ variables, which suites declare for themselves and then read or set. */
#ifndef TARE_GBENCH_FLAGS_H
#define TARE_GBENCH_FLAGS_H

#include "family.h"

#include <cstdlib>

/* Compilers have inline variables as an extension before C++17. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wc++17-extensions"
#define TARE_GBENCH_VARIABLE_ __attribute__((used)) inline

namespace benchmark
{

/* NOLINTBEGIN(misc-definitions-in-headers): they are inline */
TARE_GBENCH_VARIABLE_ std::string FLAGS_benchmark_filter, FLAGS_benchmark_min_time,
    FLAGS_benchmark_out, FLAGS_benchmark_out_format, FLAGS_benchmark_format,
    FLAGS_benchmark_time_unit, FLAGS_benchmark_perf_counters, FLAGS_benchmark_color;
TARE_GBENCH_VARIABLE_ bool FLAGS_benchmark_list_tests, FLAGS_benchmark_dry_run,
    FLAGS_benchmark_report_aggregates_only, FLAGS_benchmark_display_aggregates_only,
    FLAGS_benchmark_counters_tabular, FLAGS_benchmark_enable_random_interleaving;
TARE_GBENCH_VARIABLE_ int32_t FLAGS_benchmark_repetitions, FLAGS_v;
TARE_GBENCH_VARIABLE_ double FLAGS_benchmark_min_warmup_time;
TARE_GBENCH_VARIABLE_ std::map<std::string, std::string> FLAGS_benchmark_context;

namespace internal
{

/* A variable that the suite has changed sets its flag. Gives the variable's text from now on: the
 * flag's, or `usual` if that is unset. */
inline std::string &ShareFlag(const char *name, const std::string &variable, const char *usual)
{
    static std::map<std::string, std::string> shared;
    std::string &last = shared.emplace(name, variable).first->second;

    if (variable != last)
        tare_gbench_set_flag(name, variable.c_str());
    return last = *tare_gbench_flag(name) ? tare_gbench_flag(name) : usual;
}

inline void ShareFlags()
{
    auto text = [](const char *name, std::string &variable, const char *usual) {
        variable = ShareFlag(name, variable, usual);
    };
    auto count = [](const char *name, int32_t &variable, const char *usual) {
        std::string &last = ShareFlag(name, std::to_string(variable), usual);

        variable = static_cast<int32_t>(std::strtol(last.c_str(), nullptr, 10));
        last = std::to_string(variable);
    };
    auto choice = [](const char *name, bool &variable) {
        std::string &last = ShareFlag(name, variable ? "true" : "false", "");

        variable = tare_gbench_is_on(name);
        last = variable ? "true" : "false";
    };

    text("filter", FLAGS_benchmark_filter, "");
    text("min_time", FLAGS_benchmark_min_time, kDefaultMinTimeStr);
    text("out", FLAGS_benchmark_out, "");
    text("out_format", FLAGS_benchmark_out_format, "json");
    text("format", FLAGS_benchmark_format, "console");
    text("time_unit", FLAGS_benchmark_time_unit, "");
    text("perf_counters", FLAGS_benchmark_perf_counters, "");
    text("color", FLAGS_benchmark_color, "auto");
    count("repetitions", FLAGS_benchmark_repetitions, "1");
    count("v", FLAGS_v, "0");
    choice("list_tests", FLAGS_benchmark_list_tests);
    choice("dry_run", FLAGS_benchmark_dry_run);
    choice("report_aggregates_only", FLAGS_benchmark_report_aggregates_only);
    choice("display_aggregates_only", FLAGS_benchmark_display_aggregates_only);
    choice("counters_tabular", FLAGS_benchmark_counters_tabular);
    choice("enable_random_interleaving", FLAGS_benchmark_enable_random_interleaving);
    for (const auto &entry : FLAGS_benchmark_context)
        tare_gbench_add_context(entry.first.c_str(), entry.second.c_str());
}

/* By this name, `tare diff` knows an object that was compiled with these headers. */
TARE_GBENCH_VARIABLE_ const bool tare_gbench_suite_ = tare_gbench_share_flags_by(ShareFlags);
/* NOLINTEND(misc-definitions-in-headers) */

} // namespace internal
} // namespace benchmark

#pragma GCC diagnostic pop

#endif
