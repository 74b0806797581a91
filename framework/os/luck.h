/* Where a worker's stack, heap and mappings lie. The runner draws that in the kernel's place, so
 * that the two workers of a pair have the same luck, and the next pair has other luck. */
#ifndef TR_OS_LUCK_H
#define TR_OS_LUCK_H

#include <tare/base.h>

/* The setting of the environment for a worker of that pair. The caller frees it. */
char *tr_luck_setting(uint64_t seed, size_t pair, size_t layouts);

/* While this is on, the kernel doesn't randomise the addresses of new children, if it may be told
 * so.
 */
void tr_fix_addresses(bool fixed);

/* In a worker: the bytes to leave unused below `frame`, on its stack. */
size_t tr_stack_gap(const void *frame);

#endif
