/* A CUDA kernel of known length, which spins for PERCENT of its cycles. With NVBENCH it
 * is a suite for that library. */
#ifndef PERCENT
#define PERCENT 100
#endif

/* It notes how long it ran by the device's own clock, in ns. */
__device__ unsigned long long lasted, runs;

__device__ void spin(long long cycles)
{
    unsigned long long start, end;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    for (long long first = clock64(); clock64() - first < cycles;)
        continue;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(end));
    atomicAdd(&lasted, end - start);
    atomicAdd(&runs, 1ULL);
}

__global__ void second(long long cycles)
{
    spin(cycles / 100 * PERCENT);
}

#ifdef NVBENCH
#include <nvbench/nvbench.cuh>

static void plain(nvbench::state &state)
{
    state.exec([](nvbench::launch &launch) { second<<<1, 1, 0, launch.get_stream()>>>(20000); });
}
NVBENCH_BENCH(plain);
#else
#include <tare.h>

BENCHMARK(plain, .args = TARE_ARGS(20000, 200000, 2000000))
{
    long long cycles = tare_arg(state, 0);
    unsigned long long ns = 0, count = 0;

    cudaFree(nullptr);
    TARE_LOOP(state) {
        second<<<1, 1>>>(cycles);
    }
    cudaMemcpyFromSymbol(&ns, lasted, sizeof ns);
    cudaMemcpyFromSymbol(&count, runs, sizeof count);
    tare_set_counter(state, "known", double(ns) / double(count), "ns", TARE_NEITHER);
}
#endif
