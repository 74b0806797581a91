/* Six unlike kernels, shared by the tare and Google Benchmark sides of the studies.
 *
 * Each does its work in equal units, so that 101 units for 100 is a true change of 1%. */
#ifndef STUDY_KERNELS_H
#define STUDY_KERNELS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct kernel {
    const char *name;
    void (*prepare)(void);
    void (*run)(size_t units);
};

enum { KERNEL_COUNT = 6 };
extern const struct kernel kernels[KERNEL_COUNT];

/* The units that this build does where the baseline does `units`. */
size_t scaled_units(size_t units);

#ifdef __cplusplus
}
#endif

#endif
