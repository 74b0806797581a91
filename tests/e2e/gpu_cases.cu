/* Cases for a real GPU. A spin lasts at least its length by the device's own clock. */
#include <tare.h>

#include <cuda.h>
#include <thread>

enum { LENGTH = 200000, WORDS = 1 << 20 };

__device__ void spin(long long ns)
{
    long long start, now;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < ns);
}

__global__ void first()
{
    spin(LENGTH);
}

__global__ void second()
{
    spin(LENGTH * SECOND);
}

__global__ void chase(const unsigned *next, unsigned *end)
{
    unsigned at = 0;

    for (unsigned i = 0; i < 256; i++)
        at = (at + next[at] + 4099) % WORDS;
    *end = at;
}

BENCHMARK(pair)
{
    second<<<1, 1>>>();
    TARE_LOOP(state) {
        first<<<1, 1>>>();
        second<<<1, 1>>>();
    }
}

BENCHMARK(waiting)
{
    TARE_LOOP(state) {
        first<<<1, 1>>>();
        cudaDeviceSynchronize();
    }
}

BENCHMARK(streams)
{
    cudaStream_t streams[2];

    for (cudaStream_t &stream : streams)
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    TARE_LOOP(state) {
        for (cudaStream_t stream : streams)
            first<<<1, 1, 0, stream>>>();
    }
}

BENCHMARK(graph)
{
    cudaGraph_t graph;
    cudaGraphExec_t ready;

    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 3; i++)
        first<<<1, 1, 0, cudaStreamPerThread>>>();
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiateWithFlags(&ready, graph, 0);
    cudaGraphLaunch(ready, cudaStreamPerThread);
    TARE_LOOP(state) {
        cudaGraphLaunch(ready, cudaStreamPerThread);
    }
}

BENCHMARK(helper)
{
    std::thread([] { cudaFree(nullptr); }).join();
    TARE_LOOP(state) {
        std::thread([] { first<<<1, 1>>>(); }).join();
    }
}

BENCHMARK(own_context)
{
    CUcontext context;

    cuInit(0);
#if CUDA_VERSION >= 13000
    cuCtxCreate(&context, nullptr, 0, 0);
#else
    cuCtxCreate(&context, 0, 0);
#endif
    TARE_LOOP(state) {
        first<<<1, 1>>>();
    }
}

BENCHMARK(paused)
{
    cudaFree(nullptr);
    TARE_LOOP(state) {
        tare_pause(state);
        second<<<1, 1>>>();
        tare_resume(state);
        first<<<1, 1>>>();
    }
}

BENCHMARK(copies)
{
    char *data;

    cudaMalloc(&data, 2 * WORDS);
    TARE_LOOP(state) {
        cudaMemsetAsync(data, 1, WORDS);
        cudaMemcpyAsync(data + WORDS, data, WORDS, cudaMemcpyDeviceToDevice);
    }
}

BENCHMARK(cached)
{
    unsigned *data;

    cudaMalloc(&data, (WORDS + 1) * sizeof *data);
    cudaMemset(data, 0, WORDS * sizeof *data);
    TARE_LOOP(state) {
        chase<<<1, 1>>>(data, data + WORDS);
    }
}

BENCHMARK(refused)
{
    cudaFree(nullptr);
    TARE_LOOP(state) {
        first<<<1, 1>>>();
        second<<<1, 4096>>>();
    }
}

BENCHMARK(crash)
{
    cudaFree(nullptr);
    TARE_LOOP(state) {
        chase<<<1, 1>>>(nullptr, nullptr);
    }
}
