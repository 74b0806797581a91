/* The real kperf instrument, on a fake of macOS's libraries that it loads with dlopen. */
#include "builtin.h"
#include "drive.h"
#include "fake_kperf.h"
#include "kperf/kperf.h"
#include "usage.h"

#include <pthread.h>

#define FIVE "cycles,instructions,branches,branch-misses,L1-dcache-load-misses"

static const double expected[] = {FAKE_CYCLES + 1, FAKE_INSTRUCTIONS + 1, 200, 300, 400};
static struct kperf_platform platform;
static struct tare_instrument instrument;
static struct fake_mac *mac;
static void (*work)(void);

/* Some other user's settings, which must survive. */
static void boot(bool intel)
{
    *mac = (struct fake_mac){.intel = intel, .thread_counting = 4, .config = {71, 72}};
    platform = (struct kperf_platform){FAKE_KPERF, FAKE_KPERF, FAKE_KPERF, intel};
    instrument = tr_kperf_instrument;
    instrument.context = &platform;
}

static struct driven open_kperf(const char *events)
{
    return drive_open(&instrument, events, TARE_THREAD, TARE_WORKER);
}

static void assert_restored(void)
{
    assert_int_equal(mac->owner, 0);
    assert_int_equal(mac->counting, 0);
    assert_int_equal(mac->thread_counting, 4);
    assert_int_equal(mac->live_objects, 0);
}

TEST(the_counters_are_forced_started_and_given_back_in_order)
{
    boot(false);
    drive_close(open_kperf(NULL));
    assert_string_equal(mac->log,
                        "force=1 counting=1 thread=1 thread=4 counting=0 config=2 force=0 ");
}

TEST(both_slot_orders_count_right_in_as_many_passes_as_it_takes)
{
    for (int intel = 0; intel <= 1; intel++) {
        for (size_t count = 2; count <= 5; count += 3) {
            boot(intel);

            struct driven kperf = open_kperf(count == 2 ? NULL : FIVE);

            for (size_t i = 0; i < count; i++) {
                assert_int_equal(drive_metric(kperf, i)->pass, i == 4);
                assert_near(drive(kperf, i, work).value, expected[i], 0);
            }
            drive_close(kperf);
            assert_restored();
            assert_int_equal(mac->config[0], 71);
            assert_int_equal(mac->config[1], 72);
        }
    }
}

TEST(whichever_call_fails_a_value_is_right_or_absent)
{
    int absent = 0;

    for (int call = 1, last = 1; call <= last; call++) {
        boot(false);
        mac->failing_call = call;

        struct driven kperf = open_kperf(FIVE);

        for (size_t i = 0; !kperf.reason && i < 5; i++) {
            struct tare_measurement got = drive(kperf, i, work);

            absent += got.unavailable != NULL;
            assert_true(got.unavailable || got.value == expected[i]);
        }
        last = mac->calls > last ? mac->calls : last;
        mac->failing_call = 0;
        drive_close(kperf);
        assert_restored();
    }
    assert_true(absent > 20);
}

TEST(without_root_cycles_and_instructions_still_count)
{
    boot(false);
    mac->not_root = true;

    struct driven kperf = open_kperf(FIVE);

    assert_near(drive(kperf, 0, work).value, expected[0], 0);
    assert_near(drive(kperf, 1, work).value, expected[1], 0);
    assert_mentions(drive_metric(kperf, 2)->unavailable, "needs root");
    drive_close(kperf);
    assert_string_equal(mac->log, "");
}

static void assert_refused(const char *words)
{
    struct driven kperf = drive_open(&instrument, NULL, TARE_THREAD, TARE_SUPERVISOR);

    assert_mentions(kperf.reason, words);
    drive_close(kperf);
}

TEST(each_refusal_has_its_own_cause)
{
    boot(false);
    mac->still = true;
    assert_refused("stand still");
    assert_restored();
    boot(false);
    mac->owner = -1;
    assert_refused("another program holds");
    assert_string_equal(mac->log, "");
    boot(false);
    platform.system = "/no/such/library";
    mac->not_root = true;
    assert_refused("needs root");
    platform.kperf = "/no/such/kperf";
    assert_refused("/no/such/kperf can't be loaded");
}

static void stand_still(void)
{
    mac->still = true;
}

TEST(counters_that_stop_later_are_not_read_as_zero)
{
    boot(false);

    struct driven kperf = open_kperf(NULL);

    assert_mentions(drive(kperf, 0, stand_still).unavailable, "stand still");
    drive_close(kperf);
}

TEST(names_come_from_the_database_and_a_missing_one_leaves_the_rest)
{
    boot(false);

    struct driven kperf = open_kperf("inst_ldst,iTLB-load-misses,page-faults,r11");

    assert_near(drive(kperf, 0, work).value, 500, 0);
    assert_mentions(drive_metric(kperf, 1)->unavailable, "no such event");
    assert_mentions(drive_metric(kperf, 2)->unavailable, "rusage");
    assert_mentions(drive_metric(kperf, 3)->unavailable, "raw");
    drive_close(kperf);
}

TEST(the_last_user_in_a_process_restores_the_state)
{
    boot(false);

    struct driven first = open_kperf(NULL), second = open_kperf(NULL);

    drive_close(first);
    assert_int_not_equal(mac->owner, 0);
    drive_close(second);
    assert_restored();
}

static void *burn(void *nothing)
{
    while (tr_cpu_time(TARE_THREAD) < 20000000)
        work();
    return nothing;
}

static void work_on_another_thread(void)
{
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, burn, NULL), 0);
    pthread_join(thread, NULL);
}

TEST(work_on_other_threads_is_not_passed_over_in_silence)
{
    boot(false);

    struct driven kperf = drive_open(&instrument, NULL, TARE_PROCESS, TARE_WORKER);

    assert_mentions(drive(kperf, 0, work_on_another_thread).unavailable, "other threads");
    drive_close(kperf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_counters_are_forced_started_and_given_back_in_order),
        cmocka_unit_test(both_slot_orders_count_right_in_as_many_passes_as_it_takes),
        cmocka_unit_test(whichever_call_fails_a_value_is_right_or_absent),
        cmocka_unit_test(without_root_cycles_and_instructions_still_count),
        cmocka_unit_test(each_refusal_has_its_own_cause),
        cmocka_unit_test(counters_that_stop_later_are_not_read_as_zero),
        cmocka_unit_test(names_come_from_the_database_and_a_missing_one_leaves_the_rest),
        cmocka_unit_test(the_last_user_in_a_process_restores_the_state),
        cmocka_unit_test(work_on_other_threads_is_not_passed_over_in_silence),
    };
    struct fake_mac *(*get_mac)(void);
    const struct wanted_symbol symbols[] = {
        {"fake_mac", &get_mac}, {"fake_mac_work", &work}, {NULL, NULL}};

    if (!tr_load_symbols(FAKE_KPERF, symbols))
        return 1;
    mac = get_mac();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
