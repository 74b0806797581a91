/* What tare's <benchmark/benchmark.h> has of releases before and after 1.7, and what it refuses. */
#include <string>

namespace benchmark
{
class Benchmark;
extern std::string FLAGS_benchmark_filter;
namespace internal
{
class Benchmark;
}
} // namespace benchmark

#include <benchmark/registration.h>
#include <benchmark/state.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

using benchmark::State;

static void plain(State &state)
{
    for (auto _ : state)
        benchmark::ClobberMemory();
}

template <class First, class Second = char> static void typed(State &state, int number)
{
    plain(state);
    state.counters["value"] = static_cast<double>(sizeof(First) + sizeof(Second)) + number;
}

template <class T> struct Sized : benchmark::Fixture {
    int size = sizeof(T);
};

BENCHMARK_NAMED(plain, named)->Apply([](benchmark::Benchmark *family) { family->Arg(1); });
BENCHMARK_TEMPLATE1_CAPTURE(typed, short, one, 10);
BENCHMARK_TEMPLATE2_CAPTURE(typed, short, int, two, 20);
BENCHMARK_TEMPLATE_METHOD_F(Sized, method)(State &state)
{
    plain(state);
    state.counters["value"] = this->size;
}
BENCHMARK_TEMPLATE_INSTANTIATE_F(Sized, method, double);

static void members(State &state)
{
    state.PauseTiming();
    for (auto _ : state)
        benchmark::ScopedPauseTiming pause(state);
    state.counters["value"] = state.threads + state.thread_index + state.range_x();
    state.SetLabel(state.name());
}

BENCHMARK(members)->Arg(4)->MinWarmUpTime(1)->Iterations(50);

static void first_use(State &state)
{
    static double first = 9;

    for (auto _ : state) {
        state.SetIterationTime(first + 1);
        first = 0;
    }
    state.counters["value"] = static_cast<double>(state.iterations());
}

BENCHMARK(first_use)->Iterations(3)->UseManualTime();

static void read_late(State &state)
{
    int64_t count = 0, last = 0;

    while (state.KeepRunning())
        last += ++count == state.max_iterations;
    state.counters["value"] = static_cast<double>(last + count - state.max_iterations);
}

BENCHMARK(read_late);

static int require(int value)
{
    return value;
}

struct Counted : benchmark::Fixture {
};

BENCHMARK_F(Counted, down)(State &state)
{
    auto left = state.max_iterations;

    left *= 2;
    left = left / 2;
    for (auto _ : state)
        benchmark::DoNotOptimize(--left);
    state.counters["all"] = state.max_iterations;
    state.counters["value"] = static_cast<double>(left + require(3));
}

/* Writing the value back would crash. */
static void read_only(State &state)
{
    static const char *const constant = "constant";
    char *text = const_cast<char *>(constant);

    benchmark::DoNotOptimize(text);
    for (auto _ : state)
        benchmark::DoNotOptimize(text[1]);
}

BENCHMARK(read_only);

static void skipping(State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        state.SkipWithMessage("not today");
        break;
    }
}

BENCHMARK(skipping);

static void timed(State &state, double seconds)
{
    for (auto _ : state)
        state.SetIterationTime(seconds * (1 + 2 * state.thread_index()));
}

struct Odd : benchmark::Fixture {
    void BenchmarkCase(State &state) override
    {
        using benchmark::Counter;

        timed(state, 1e-3);
        state.counters["steps"] = Counter(1000, Counter::kIsIterationInvariant);
        state.counters["falling"] = Counter(-5, Counter::kIsIterationInvariantRate);
        state.counters["unknown"] = Counter(NAN, Counter::kIsRate);
        state.SetBytesProcessed(0);
    }
};

static void use_manual_time(benchmark::internal::Benchmark *family)
{
    family->UseManualTime();
}

static double sum(const std::vector<double> &values)
{
    return values.at(0) + values.at(1);
}

BENCHMARK_CAPTURE(timed, unlike, 1e-3)->Name("apart/manual")->Apply(use_manual_time)->Threads(2);
BENCHMARK_PRIVATE_REGISTER_F(Odd)
    ->Name("apart/odd")
    ->UseManualTime()
    ->ComputeStatistics("sum", sum);

static void refused(const char *name, void (*body)(State &), int threads = 0)
{
    auto *family = benchmark::RegisterBenchmark(std::string("refused/") + name, body);

    if (threads)
        family->Threads(threads);
}

static void throwing(State &state)
{
    for (auto _ : state)
        if (state.thread_index() == 1)
            throw std::runtime_error("out of cheese");
}

static void add_refused()
{
    refused("no_loop", [](State &) {});
    refused("left", [](State &state) { state.KeepRunning(); });
    refused("two_loops", [](State &state) { plain(state), plain(state); });
    refused("no_argument", [](State &state) { benchmark::DoNotOptimize(state.range(0)); });
    refused("no_block", [](State &state) { state.KeepRunningBatch(0); });
    refused("resumed", [](State &state) { state.KeepRunning(), state.ResumeTiming(); });
    refused("throwing", throwing, 2);
    refused("read_late", read_late, 2);
    benchmark::RegisterBenchmark("refused/afterwards",
                                 [](State &state) {
                                     plain(state);
                                     if (state.thread_index() == 1)
                                         state.SkipWithError("a wrong answer");
                                 })
        ->Threads(2)
        ->Iterations(5);
    benchmark::RegisterBenchmark("refused/untimed", plain)->UseManualTime();
    benchmark::RegisterBenchmark("refused/backwards", plain)->Range(8, 1);
    benchmark::RegisterBenchmark("refused/runner", plain)->ThreadRunner(nullptr);
    benchmark::RegisterBenchmark("refused/setup", plain)->Threads(2)->Setup([](const State &) {
        throw 1;
    });
}

struct Reporter : benchmark::ConsoleReporter {
    bool ReportContext(const Context &context) override
    {
        PrintBasicContext(&GetErrorStream(), context);
        return Context::executable_name && ConsoleReporter::ReportContext(context);
    }
    void ReportRunsConfig(double, bool, benchmark::IterationCount) override
    {
    }
    double rows = 0;
    void ReportRuns(const std::vector<Run> &runs) override
    {
        rows += static_cast<double>(runs.size());
        for (const Run &run : runs)
            std::printf("reported %s %g %d\n", run.run_name.function_name.c_str(),
                        run.counters.at("value").value,
                        run.GetAdjustedRealTime() > 0 && name_field_width_ > 0);
    }
};

static struct Farewell {
    ~Farewell()
    {
        if (std::getenv("FAREWELL"))
            std::puts("farewell");
    }
} farewell;

static void use_variables()
{
    std::fprintf(stderr, "they were: %s %d\n", benchmark::FLAGS_benchmark_filter.c_str(),
                 benchmark::FLAGS_benchmark_repetitions);
    benchmark::FLAGS_benchmark_filter = "one$";
    benchmark::FLAGS_benchmark_format = "json";
    benchmark::FLAGS_benchmark_report_aggregates_only = true;
}

static void describe_machine()
{
    std::fprintf(stderr, "machine: %g", benchmark::CPUInfo::Get().cycles_per_second);
    for (const auto &cache : benchmark::CPUInfo::Get().caches)
        std::fprintf(stderr, " %d", cache.size);
    std::fputs("\n", stderr);
}

int main(int argc, char **argv)
{
    Reporter reporter;
    benchmark::CSVReporter csv;

    benchmark::Initialize(&argc, argv);
    add_refused();
    benchmark::RegisterBenchmark("arguments", [=](State &state) {
        plain(state);
        state.SetLabel(argc > 1 ? argv[1] : "none");
    });
    if (const char *only = std::getenv("ONLY"))
        benchmark::SetBenchmarkFilter(only);
    if (std::getenv("VARIABLES"))
        use_variables();
    if (std::getenv("MACHINE"))
        describe_machine();
    benchmark::RunSpecifiedBenchmarks(std::getenv("REPORT") ? &reporter : nullptr,
                                      std::getenv("CSV") ? &csv : nullptr);
    for (int run = 1; std::getenv("AGAIN") && run <= 2; run++) {
        benchmark::ClearRegisteredBenchmarks();
        benchmark::RegisterBenchmark("later", timed, (run + reporter.rows) * 1e-3)->UseManualTime();
        benchmark::RunSpecifiedBenchmarks(benchmark::CreateDefaultDisplayReporter().get(), "all");
    }
    if (std::getenv("DIE"))
        std::abort();
    return std::getenv("GIVE_UP") ? 1 : 0;
}
