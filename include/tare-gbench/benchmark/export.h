/* Newer releases split the header. Here each part gives the whole. */
#include "benchmark.h"
