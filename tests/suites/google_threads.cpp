/* Threads with unlike work. In a worker each has a clock of its own, which its readings move by
 * 1 ns and its case by as much as it says. One batch is run, so they all start it level. */
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <ctime>
#include <sys/syscall.h>
#include <unistd.h>

static const bool is_worker = std::getenv("TARE_WORKER") != nullptr;
static thread_local long spent;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
extern "C" int clock_gettime(clockid_t clock, timespec *time) noexcept
{
    if (clock != CLOCK_MONOTONIC || !is_worker)
        return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
    *time = {1, ++spent};
    return 0;
}

static void unlike(benchmark::State &state)
{
    for (auto _ : state)
        spent += state.thread_index() == 0 ? 5000000 : 1000000;
}

static void paused(benchmark::State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        spent += 3000000L * (1 + state.thread_index());
        state.ResumeTiming();
        spent += 1000000;
    }
}

BENCHMARK(unlike)->Threads(2)->Iterations(10);
BENCHMARK(paused)->Threads(2)->Iterations(10);
BENCHMARK_MAIN();
