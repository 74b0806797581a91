/* Shifts the stack, the heap and the mappings by amounts that a seed gives. */
#include "os/luck.h"

#include "base/memory.h"
#include "base/random.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>

#ifdef __linux__
#include <sys/personality.h>
#endif

#define VARIABLE "TARE_LUCK"

/* malloc aligns to a quarter of a cache line, and takes a block of twice this span elsewhere. */
enum { STEP = 16, STEPS_IN_LINE = 4, HEAP_SPAN = 1 << 16, STACK_SPAN = 1 << 17 };
enum { MAPPING_STEP = 1 << 12, MAPPING_STEPS = 1 << 14 };

static uint64_t stack_offset;
static void *volatile heap_gap;

/* Where a buffer starts in a cache line matters most, so the pairs of each layout go through those
 * in turn. */
char *tr_luck_setting(uint64_t seed, size_t pair, size_t layouts)
{
    return tr_format(VARIABLE "=%016" PRIx64,
                     tr_random_stream(seed, pair) / STEPS_IN_LINE * STEPS_IN_LINE +
                         (seed + pair % layouts + pair / layouts) % STEPS_IN_LINE);
}

#ifdef __linux__
static int persona(bool fixed)
{
    unsigned long before = (unsigned long)personality(0xffffffff);

    return personality(fixed ? before | ADDR_NO_RANDOMIZE
                             : before & ~(unsigned long)ADDR_NO_RANDOMIZE);
}

void tr_fix_addresses(bool fixed)
{
    static bool always;
    int before = persona(fixed || always);

    always = fixed ? before >= 0 && before & ADDR_NO_RANDOMIZE : always;
}
#else
void tr_fix_addresses(bool fixed)
{
    (void)fixed;
}
#endif

/* Before the program's own constructors. Its children get the kernel's luck again. */
__attribute__((constructor(101))) static void take_luck(void)
{
    const char *text = getenv(VARIABLE);
    int before = errno;

    if (!text)
        return;

    uint64_t random = strtoull(text, NULL, 16);

    heap_gap = malloc(STEP * (size_t)(2 + random % (HEAP_SPAN / STEP)));
    stack_offset = STEP * tr_random(&random);
    (void)!mmap(NULL, MAPPING_STEP * (size_t)(1 + tr_random(&random) % MAPPING_STEPS), PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsetenv(VARIABLE);
    tr_fix_addresses(false);
    errno = before;
}

/* It ends at the same low bits even where the kernel has moved the stack. */
size_t tr_stack_gap(const void *frame)
{
    return heap_gap ? (size_t)(((uintptr_t)frame - stack_offset) % STACK_SPAN) : 0;
}
