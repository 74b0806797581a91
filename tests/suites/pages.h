/* Makes a known number of page faults. */
#ifndef TR_PAGES_H
#define TR_PAGES_H

#include <sys/mman.h>
#include <unistd.h>

static inline void fault_pages(size_t pages)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);

    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
    munmap((void *)memory, pages * page);
}

#endif
