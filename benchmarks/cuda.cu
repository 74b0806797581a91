/* A kernel on a CUDA device. The loop only launches: tare waits for the device, and times it. */
#include <tare.h>

__global__ void axpy(float *y, const float *x, size_t n)
{
    size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;

    if (i < n)
        y[i] += 2 * x[i];
}

BENCHMARK(axpy, .args = TARE_INTS("n", 1 << 16, 1 << 24))
{
    const unsigned threads = 256;
    size_t n = tare_arg(state, 0), size = n * sizeof(float);
    float *x, *y;

    if (cudaError_t error = cudaMalloc(&x, 2 * size)) {
        tare_skip(state, "there is no CUDA device to use: %s", cudaGetErrorString(error));
        return;
    }
    y = x + n;
    cudaMemset(x, 0x3f, 2 * size); /* about 0.75 in each: zeros would run faster than real data */
    tare_set_bytes(state, 3 * size);
    TARE_LOOP(state) {
        axpy<<<(n + threads - 1) / threads, threads>>>(y, x, n);
    }
    cudaFree(x);
}
