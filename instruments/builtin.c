/* The list of built-in instruments. */
#include "builtin.h"

const struct tare_instrument *const tr_builtin_instruments[] = {&tr_wall_instrument,
                                                                &tr_perf_instrument,
                                                                &tr_kperf_instrument,
                                                                &tr_callgrind_instrument,
                                                                &tr_rusage_instrument,
                                                                &tr_alloc_instrument,
                                                                &tr_latency_instrument,
                                                                &tr_manual_instrument,
                                                                &tr_opencl_instrument,
                                                                &tr_cuda_instrument,
                                                                NULL};

const struct tare_instrument *const tr_device_instruments[] = {&tr_opencl_instrument,
                                                               &tr_cuda_instrument, NULL};
