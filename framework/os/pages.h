/* What lies behind this process's memory. */
#ifndef TR_OS_PAGES_H
#define TR_OS_PAGES_H

#include <stdint.h>

/* The bytes in large regions that have been read and never written, and so are all one page of
 * zeros. It is 0 on any system but Linux. */
uint64_t tr_unwritten_bytes(void);

#endif
