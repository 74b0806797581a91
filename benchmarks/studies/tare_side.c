/* The studies' cases for tare. */
#include "kernels.h"

#include <tare.h>

static void run_kernel(tare_state *state)
{
    const struct kernel *kernel = tare_user(state);
    size_t units = scaled_units((size_t)tare_arg(state, 0));

    kernel->prepare();
    TARE_LOOP(state) {
        kernel->run(units);
    }
}

TARE_REGISTER(kernels)
{
    for (size_t i = 0; i < KERNEL_COUNT; i++)
        TARE_ADD(kernels[i].name, run_kernel, .args = TARE_ARGS(1, 10, 100, 300), .tags = "kernel",
                 .user = &kernels[i]);
}

BENCHMARK(empty)
{
    TARE_LOOP(state) {
    }
}

BENCHMARK(fresh)
{
    TARE_LOOP_FRESH(state, in, 32, NULL) {
        TARE_KEEP(in);
    }
}
