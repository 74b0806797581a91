/* The perf instrument on a simulated kernel, for the traps that no one machine has. */
#include "builtin.h"
#include "drive.h"
#include "fake_linux.h"

#include <errno.h>

#define SIX "cycles,instructions,cache-references,cache-misses,branches,branch-misses"

static struct driven open_perf(const char *events)
{
    return drive_open(&tr_perf_instrument, events, TARE_PROCESS, TARE_WORKER);
}

static void finish(struct driven perf)
{
    drive_close(perf);
    for (int fd = 0; fd < fake.opened; fd++)
        assert_false(fake.events[fd].open);
    fake_reset();
}

static void assert_six_in_passes_of(size_t size)
{
    struct driven perf = open_perf(SIX);

    for (size_t i = 0; i < 6; i++) {
        struct tare_measurement got = drive(perf, i, fake_work);

        assert_int_equal(drive_metric(perf, i)->pass, i / size);
        assert_near(got.value, 1000.0 * (i + 1), 0);
        assert_int_equal(got.time_running, got.time_enabled);
    }
    finish(perf);
}

TEST(names_have_the_kernels_numbers)
{
#define CACHE(cache, operation, result)                                                            \
    (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |                       \
     PERF_COUNT_HW_CACHE_RESULT_##result << 16)
    static const struct {
        const char *name;
        uint32_t type;
        uint64_t config;
    } expected[] = {
        {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
        {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
        {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
        {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
        {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
        {"L1-dcache-load-misses", PERF_TYPE_HW_CACHE, CACHE(L1D, READ, MISS)},
        {"L1-icache-loads", PERF_TYPE_HW_CACHE, CACHE(L1I, READ, ACCESS)},
        {"LLC-store-misses", PERF_TYPE_HW_CACHE, CACHE(LL, WRITE, MISS)},
        {"dTLB-loads", PERF_TYPE_HW_CACHE, CACHE(DTLB, READ, ACCESS)},
        {"iTLB-load-misses", PERF_TYPE_HW_CACHE, CACHE(ITLB, READ, MISS)},
        {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
        {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
        {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
        {"emulation-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS},
        {"r1c2", PERF_TYPE_RAW, 0x1c2},
    };

    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        struct driven perf = open_perf(expected[i].name);

        assert_int_equal(fake.events[0].attr.type, expected[i].type);
        assert_int_equal(fake.events[0].attr.config, expected[i].config);
        assert_int_equal(fake.events[0].attr.exclude_kernel,
                         expected[i].type != PERF_TYPE_SOFTWARE);
        assert_true(fake.events[0].attr.inherit);
        finish(perf);
    }
}

TEST(events_that_do_not_fit_take_further_passes)
{
    assert_six_in_passes_of(4);
}

TEST(a_counter_held_by_the_watchdog_makes_passes_smaller)
{
    fake.stolen = 1;
    assert_six_in_passes_of(3);
}

TEST(apple_silicon_is_asked_again_without_guests)
{
    fake.wants_exclude_guest = true;
    assert_six_in_passes_of(4);
}

TEST(both_kinds_of_core_are_summed_without_scaling)
{
    fake.hybrid = true;
    assert_six_in_passes_of(4);
    fake.hybrid = true;
    fake.core = SMALL_CORE;
    assert_six_in_passes_of(4);
}

static void work_on_both_cores(void)
{
    fake.core = SMALL_CORE;
    fake_work();
    fake.core = BIG_CORE;
    fake_work();
}

TEST(an_event_of_one_kind_of_core_has_no_value_after_a_migration)
{
    fake.hybrid = true;

    struct driven perf = open_perf("cycles,r9");

    assert_near(drive(perf, 0, work_on_both_cores).value, 2000, 0);
    assert_near(drive(perf, 1, fake_work).value, 10000, 0);
    assert_mentions(drive(perf, 1, work_on_both_cores).unavailable, "kind of core");
    finish(perf);
}

/* The value tells which number the kernel was given. */
static void assert_both_arm_cores_count(int version, int instructions, int loads)
{
    fake.hybrid = fake.arm = true;
    fake.version = version;

    struct driven perf = open_perf("instructions,L1-dcache-loads");

    for (int big = 0; big < 2; big++) {
        fake.core = big ? BIG_CORE : SMALL_CORE;
        assert_near(drive(perf, 0, fake_work).value, 1000.0 * (instructions + 1), 0);
        assert_near(drive(perf, 1, fake_work).value, 1000.0 * (loads + 1), 0);
    }
    finish(perf);
}

TEST(an_older_arm_kernel_is_given_each_cores_own_codes)
{
    assert_both_arm_cores_count(510, ARM_INSTRUCTIONS, ARM_L1D_CACHE);
    assert_both_arm_cores_count(601, ARM_INSTRUCTIONS, ARM_L1D_CACHE);
    assert_both_arm_cores_count(612, PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CACHE_L1D);
}

TEST(a_shared_counter_is_scaled_and_marked_and_an_idle_one_is_not_zero)
{
    struct driven perf = open_perf("cycles");

    fake.percent = 25;

    struct tare_measurement got = drive(perf, 0, fake_work);

    assert_near(got.value, 1000, 0);
    assert_int_equal(4 * got.time_running, got.time_enabled);
    fake.percent = 0;
    assert_mentions(drive(perf, 0, fake_work).unavailable, "never got a counter");
    finish(perf);
}

TEST(a_read_is_tried_again_but_not_for_ever)
{
    struct driven perf = open_perf("cycles");

    fake.failed_reads = 5;
    assert_near(drive(perf, 0, fake_work).value, 1000, 0);
    fake.failed_reads = 1 << 30;
    assert_mentions(drive(perf, 0, fake_work).unavailable, "couldn't be read");
    finish(perf);
}

TEST(one_unavailable_event_leaves_the_others)
{
    struct driven perf = open_perf("bus-cycles,instructions");

    assert_mentions(drive_metric(perf, 0)->unavailable, "doesn't count that event");
    assert_near(drive(perf, 1, fake_work).value, 2000, 0);
    finish(perf);
}

static void assert_refused(const char *words)
{
    struct driven perf = open_perf(NULL);

    assert_mentions(perf.reason, words);
    finish(perf);
}

TEST(each_refusal_has_its_own_cause)
{
    fake.counters = 0;
    assert_refused("no PMU");
    fake.paranoid = 3;
    assert_refused("kernel.perf_event_paranoid is 3");
    fake.refusal = EPERM;
    assert_refused("seccomp");
    fake.refusal = EACCES;
    assert_refused("security policy");
    fake.refusal = EMFILE;
    assert_refused("ulimit -n");
    fake.stolen = 4;
    assert_refused("nmi_watchdog");
}

TEST(a_supervisor_takes_no_counter_from_its_workers)
{
    struct driven perf = drive_open(&tr_perf_instrument, SIX, TARE_PROCESS, TARE_SUPERVISOR);

    assert_null(perf.reason);
    for (int fd = 0; fd < fake.opened; fd++)
        assert_false(fake.events[fd].on || fake.events[fd].attr.inherit);
    finish(perf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_have_the_kernels_numbers),
        cmocka_unit_test(events_that_do_not_fit_take_further_passes),
        cmocka_unit_test(a_counter_held_by_the_watchdog_makes_passes_smaller),
        cmocka_unit_test(apple_silicon_is_asked_again_without_guests),
        cmocka_unit_test(both_kinds_of_core_are_summed_without_scaling),
        cmocka_unit_test(an_event_of_one_kind_of_core_has_no_value_after_a_migration),
        cmocka_unit_test(an_older_arm_kernel_is_given_each_cores_own_codes),
        cmocka_unit_test(a_shared_counter_is_scaled_and_marked_and_an_idle_one_is_not_zero),
        cmocka_unit_test(a_read_is_tried_again_but_not_for_ever),
        cmocka_unit_test(one_unavailable_event_leaves_the_others),
        cmocka_unit_test(each_refusal_has_its_own_cause),
        cmocka_unit_test(a_supervisor_takes_no_counter_from_its_workers),
    };

    fake_reset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
