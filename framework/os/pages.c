/* mincore counts a page that is the shared one of zeros, and smaps doesn't. */
#include "os/pages.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* With huge pages, one read maps two megabytes. What is larger than the last is a reserve, such as
 * a sanitizer's. */
static const uint64_t large = 1 << 20, large_if_huge = 8 << 20, largest = UINT64_C(64) << 30;

static uint64_t mapped_bytes(uint64_t start, uint64_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), count = (size_t)(size / page);
    TR_AUTOFREE unsigned char *flags = tr_alloc(count, 1);
    uint64_t mapped = 0;

    if (mincore((void *)(uintptr_t)start, (size_t)size, (void *)flags) == 0)
        for (size_t i = 0; i < count; i++)
            mapped += (flags[i] & 1) * page;
    return mapped;
}

uint64_t tr_unwritten_bytes(void)
{
    FILE *file = fopen("/proc/self/smaps", "re");
    uint64_t start = 0, end = 0, first, last, inode, own = 0, huge = 0, value, total = 0;
    char line[512], access[5];

    while (file && fgets(line, sizeof line, file)) {
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %*s %*s %" SCNu64, &first, &last, access,
                   &inode) == 4) {
            start = first;
            end = inode == 0 && access[0] == 'r' && access[3] == 'p' ? last : first;
            own = 0;
        } else if (sscanf(line, "Rss: %" SCNu64, &value) == 1 ||
                   sscanf(line, "Swap: %" SCNu64, &value) == 1) {
            own += 1024 * value;
        } else if (sscanf(line, "THPeligible: %" SCNu64, &huge) != 1 &&
                   tr_starts_with(line, "VmFlags:")) {
            uint64_t least = own + (huge ? large_if_huge : large), size = end - start;
            uint64_t mapped = size >= least && size <= largest ? mapped_bytes(start, size) : 0;

            total += mapped >= least ? mapped - own : 0;
        }
    }
    if (file)
        fclose(file);
    return total;
}
