/* Stands in for the compiler's header. test_systems.c has the function. */
#ifndef TR_FAKE_CPUID_H
#define TR_FAKE_CPUID_H

void fake_cpuid(unsigned leaf, unsigned *eax, unsigned *ebx, unsigned *ecx, unsigned *edx);

#define __get_cpuid fake_cpuid
#define __get_cpuid_count(leaf, subleaf, ...) fake_cpuid(leaf, __VA_ARGS__)

#endif
