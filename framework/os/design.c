/* Asks the CPU which design it is. */
#include "os/design.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#include <stdbool.h>
#include <string.h>

enum cpu_design tr_cpu_design(void)
{
    enum { FIRST_ZEN_FAMILY = 0x17 };
    unsigned vendor[3] = {0}, version = 0, unused;

    __get_cpuid(0, &unused, &vendor[0], &vendor[2], &vendor[1]);
    __get_cpuid(1, &version, &unused, &unused, &unused);

    /* Hygon's cores are Zen too, and Linux gives them the same events. */
    bool amd = memcmp(vendor, "AuthenticAMD", sizeof vendor) == 0 ||
               memcmp(vendor, "HygonGenuine", sizeof vendor) == 0;
    unsigned family = (version >> 8 & 0xf) + (version >> 20 & 0xff);

    return amd && family >= FIRST_ZEN_FAMILY ? AMD_ZEN : OTHER_DESIGN;
}
#else
enum cpu_design tr_cpu_design(void)
{
    return OTHER_DESIGN;
}
#endif
