/* The same cases for Google Benchmark. */
#include "kernels.h"

#include <benchmark/benchmark.h>

static void run_kernel(benchmark::State &state, const kernel *which)
{
    size_t units = scaled_units(static_cast<size_t>(state.range(0)));

    /* It is entered once for each trial length and repetition, and tare prepares once. */
    static bool prepared[KERNEL_COUNT];

    if (!prepared[which - kernels])
        which->prepare();
    prepared[which - kernels] = true;
    for (auto _ : state) // NOLINT(clang-analyzer-deadcode.DeadStores)
        which->run(units);
}

static void empty(benchmark::State &state)
{
    for (auto _ : state) // NOLINT(clang-analyzer-deadcode.DeadStores)
        __asm__ __volatile__("");
}
BENCHMARK(empty);

static void fresh(benchmark::State &state)
{
    for (auto _ : state) { // NOLINT(clang-analyzer-deadcode.DeadStores)
        state.PauseTiming();
        state.ResumeTiming();
    }
}
BENCHMARK(fresh);

int main(int argc, char **argv)
{
    for (const kernel &each : kernels)
        benchmark::RegisterBenchmark(each.name, run_kernel, &each)->Arg(10)->Arg(100); // NOLINT
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
