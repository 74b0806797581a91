/* Stands in for macOS's header. test_systems.c has the function. */
#ifndef TR_FAKE_SYSCTL_H
#define TR_FAKE_SYSCTL_H

#include <stddef.h>

int sysctlbyname(const char *name, void *value, size_t *size, void *new_value, size_t new_size);

#endif
