/* The list of built-in instruments. */
#include "builtin.h"

const struct tare_instrument *const tr_builtin_instruments[] = {&tr_wall_instrument, NULL};

#ifdef __APPLE__
const char tr_counter_instrument[] = "kperf";
#else
const char tr_counter_instrument[] = "perf";
#endif
