/* The public counters, on this machine's software events. */
#include "../unit.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <tare/counters.h>
#include <unistd.h>

/* A sanitizer's own memory faults in as well. */
enum { PAGES = 1000, SLACK = 200 };

static void *fault_pages(void *nothing)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);

    for (size_t i = 0; i < PAGES; i++) {
        char *memory = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);

        *(volatile char *)memory = 1;
        munmap(memory, page);
    }
    return nothing;
}

static tare_counters *open_or_skip(const char *events, enum tare_scope scope)
{
    char why[512];
    tare_counters *counters = tare_counters_open(events, scope, why, sizeof why);

    if (!counters) {
        fprintf(stderr, "%s: %s\n", events, why);
        skip();
    }
    return counters;
}

TEST(totals_grow_only_while_started_and_subtract)
{
    tare_counters *counters = open_or_skip("Faults, task-clock", TARE_THREAD);
    struct tare_reading first, second;

    assert_string_equal(tare_counters_name(counters, 0), "page-faults");
    assert_null(tare_counters_name(counters, 2));
    fault_pages(NULL);
    tare_counters_read(counters, &first);
    assert_near(tare_counters_value(counters, &first, 0), 0, 0);
    tare_counters_start(counters);
    fault_pages(NULL);
    tare_counters_read(counters, &first);
    tare_counters_stop(counters);
    fault_pages(NULL);
    tare_counters_start(counters);
    fault_pages(NULL);
    tare_counters_stop(counters);
    tare_counters_read(counters, &second);
    assert_near(tare_counters_value(counters, &second, 0), 2 * PAGES, SLACK);
    assert_true(tare_counters_value(counters, &second, 1) > 0);

    struct tare_reading backwards = first;

    tare_reading_subtract(&backwards, &second);
    assert_true(isnan(tare_counters_value(counters, &backwards, 0)));
    tare_reading_subtract(&second, &first);
    assert_near(tare_counters_value(counters, &second, 0), PAGES, SLACK);
    assert_null(tare_counters_note(counters, &second, 0));
    tare_counters_close(counters);
}

static double faults_of_a_thread(enum tare_scope scope)
{
    tare_counters *counters = open_or_skip("page-faults", scope);
    struct tare_reading reading;
    pthread_t thread;

    tare_counters_start(counters);
    assert_int_equal(pthread_create(&thread, NULL, fault_pages, NULL), 0);
    pthread_join(thread, NULL);
    tare_counters_read(counters, &reading);

    double faults = tare_counters_value(counters, &reading, 0);

    tare_counters_close(counters);
    return faults;
}

TEST(the_scope_decides_whether_other_threads_count)
{
    assert_near(faults_of_a_thread(TARE_PROCESS) - faults_of_a_thread(TARE_THREAD), PAGES, SLACK);
}

TEST(an_unavailable_event_is_nan_with_a_note)
{
    tare_counters *counters = open_or_skip("page-faults,no_such_event", TARE_THREAD);
    struct tare_reading reading;

    tare_counters_start(counters);
    tare_counters_read(counters, &reading);
    assert_true(isnan(tare_counters_value(counters, &reading, 1)));
    assert_non_null(tare_counters_note(counters, &reading, 1));
    assert_null(tare_counters_note(counters, &reading, 0));
    tare_counters_close(counters);
}

TEST(a_set_that_failed_to_open_is_safe_to_use)
{
    char why[512];
    tare_counters *counters = tare_counters_open("cycels", TARE_THREAD, why, sizeof why);
    struct tare_reading reading;

    assert_null(counters);
    assert_string_equal(why, "unknown event 'cycels': did you mean cycles?");
    tare_counters_start(counters);
    tare_counters_stop(counters);
    tare_counters_read(counters, &reading);
    assert_true(isnan(tare_counters_value(counters, &reading, 0)));
    tare_counters_close(counters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_grow_only_while_started_and_subtract),
        cmocka_unit_test(the_scope_decides_whether_other_threads_count),
        cmocka_unit_test(an_unavailable_event_is_nan_with_a_note),
        cmocka_unit_test(a_set_that_failed_to_open_is_safe_to_use),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
