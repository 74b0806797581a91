/* What os/ makes of the answers of machines other than this one. */
#include "../unit.h"
#include "fake/cpuid.h"
#include "fake/sys/sysctl.h"

#include <string.h>
#include <time.h>

#define CLOCK_UPTIME_RAW 99

/* As on a Mac, only that clock sees less than a microsecond. */
static int fake_clock_gettime(clockid_t clock, struct timespec *now)
{
    *now = (struct timespec){.tv_nsec = clock == CLOCK_UPTIME_RAW ? 1042 : 1000};
    return 0;
}

#define clock_gettime fake_clock_gettime

#include "os/clock.h"
#include "os/design.h"
#include "os/facts.h"
#include "os/features.h"

static const struct setting {
    const char *name;
    uint64_t value;
    size_t size;
} * settings;

static struct {
    const char *vendor;
    unsigned version, leaf7_ebx;
} cpu;

int sysctlbyname(const char *name, void *value, size_t *size, void *new_value, size_t new_size)
{
    (void)new_value, (void)new_size;
    for (const struct setting *setting = settings; setting->name; setting++) {
        if (strcmp(setting->name, name) == 0 && setting->size <= *size) {
            memcpy(value, &setting->value, *size = setting->size);
            return 0;
        }
    }
    return -1;
}

/* This CPU never reports that the system saves its wider registers. */
void fake_cpuid(unsigned leaf, unsigned *eax, unsigned *ebx, unsigned *ecx, unsigned *edx)
{
    *eax = *ebx = *ecx = *edx = 0;
    if (leaf == 0) {
        memcpy(ebx, cpu.vendor, 4);
        memcpy(edx, cpu.vendor + 4, 4);
        memcpy(ecx, cpu.vendor + 8, 4);
    } else if (leaf == 1) {
        *eax = cpu.version;
    } else {
        *ebx = cpu.leaf7_ebx;
    }
}

TEST(a_mac_is_timed_on_its_fine_clock)
{
    assert_int_equal(tr_nanoseconds(), 1042);
    assert_near(tr_seconds(), 1042e-9, 1e-15);
}

TEST(apple_silicon_has_the_caches_of_its_performance_cores)
{
    static const struct setting m1[] = {{"hw.l1dcachesize", 64 << 10, 8},
                                        {"hw.l1icachesize", 128 << 10, 8},
                                        {"hw.l2cachesize", 4 << 20, 8},
                                        {"hw.perflevel0.l1dcachesize", 128 << 10, 4},
                                        {"hw.perflevel0.l1icachesize", 192 << 10, 4},
                                        {"hw.perflevel0.l2cachesize", 12 << 20, 4},
                                        {0}};
    struct cache caches[TR_MOST_CACHES];

    settings = m1;
    assert_int_equal(tr_machine_caches(caches), 3);
    assert_int_equal(caches[0].size, 128 << 10);
    assert_int_equal(caches[1].size, 192 << 10);
    assert_int_equal(caches[2].size, 12 << 20);
}

TEST(a_mac_that_names_no_kinds_of_core_has_the_plain_caches)
{
    static const struct setting intel[] = {
        {"hw.l1dcachesize", 32 << 10, 8}, {"hw.l3cachesize", 16 << 20, 8}, {0}};
    struct cache caches[TR_MOST_CACHES];

    settings = intel;
    assert_int_equal(tr_machine_caches(caches), 2);
    assert_int_equal(caches[1].level, 3);
    assert_int_equal(caches[1].size, 16 << 20);
}

TEST(an_intel_mac_has_avx512_before_its_first_use)
{
    static const struct setting with[] = {{"hw.optional.avx512f", 1, 4}, {0}};
    static const struct setting without[] = {{"hw.optional.avx512f", 0, 4}, {0}};

    cpu.leaf7_ebx = 1U << 16 | 1U << 30;
    settings = with;
    assert_null(tr_feature_lacking("avx512f,avx512bw"));
    assert_string_equal(tr_feature_lacking("avx512f,avx512vl"), "avx512vl");
    settings = without;
    assert_string_equal(tr_feature_lacking("avx512f"), "avx512f");
}

static enum cpu_design design_of(const char *vendor, unsigned version)
{
    cpu.vendor = vendor;
    cpu.version = version;
    return tr_cpu_design();
}

TEST(zen_is_known_by_its_vendor_and_family)
{
    assert_int_equal(design_of("AuthenticAMD", 0x00800f11), AMD_ZEN);      /* family 17h */
    assert_int_equal(design_of("HygonGenuine", 0x00900f01), AMD_ZEN);      /* 18h */
    assert_int_equal(design_of("AuthenticAMD", 0x00b40f40), AMD_ZEN);      /* 1ah */
    assert_int_equal(design_of("AuthenticAMD", 0x00700f01), OTHER_DESIGN); /* 16h */
    assert_int_equal(design_of("GenuineIntel", 0x00800f11), OTHER_DESIGN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mac_is_timed_on_its_fine_clock),
        cmocka_unit_test(apple_silicon_has_the_caches_of_its_performance_cores),
        cmocka_unit_test(a_mac_that_names_no_kinds_of_core_has_the_plain_caches),
        cmocka_unit_test(an_intel_mac_has_avx512_before_its_first_use),
        cmocka_unit_test(zen_is_known_by_its_vendor_and_family),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
