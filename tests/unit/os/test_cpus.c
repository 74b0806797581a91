/* CPU quotas and kinds of core, from a made-up /proc and /sys; waits for a CPU; and writes. */
#include "../unit.h"
#include "base/memory.h"
#include "device/exports.h"
#include "os/cpus.h"
#include "os/quota.h"
#include "os/tasks.h"
#include "os/waits.h"
#include "tool/sides/tree.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

static char *root;

static int set_up(__attribute__((unused)) void **unused)
{
    root = tr_temporary_file();
    tr_remove_tree(root);
    return 0;
}

static int tear_down(__attribute__((unused)) void **unused)
{
    tr_remove_tree(root);
    free(root);
    return 0;
}

static void put(const char *name, const char *text)
{
    char *path = tr_path(root, name), *folder = tr_parent(path);
    struct error error;

    assert_true(tr_make_folder(folder, &error) && tr_write_file(path, text, 0644, &error));
    free(folder);
    free(path);
}

TEST(the_least_quota_of_a_group_and_those_above_it_counts)
{
    assert_true(isinf(tr_cpu_quota(root)));
    put("proc/self/cgroup", "0::/jobs/one\n");
    put("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
    assert_true(isinf(tr_cpu_quota(root)));
    put("sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
    put("sys/fs/cgroup/cpu.max", "400000 100000\n");
    assert_near(tr_cpu_quota(root), 1.5, 0);
}

TEST(the_machine_keeps_its_cpus_when_this_process_is_held_to_one)
{
    size_t online = tr_cpus_online(), allowed = tr_cpus_allowed();

    tr_cpus_choose(false);
    tr_cpus_stay();
    assert_int_equal(tr_cpus_online(), online);
    assert_in_range(online, allowed, tr_cpus_limit());
    assert_true((size_t)sched_getcpu() < tr_cpus_limit());
    tr_cpus_roam();
}

TEST(a_container_has_its_first_version_group_at_the_top)
{
    put("proc/self/cgroup", "5:cpuset:/docker/a\n4:cpu,cpuacct:/docker/a\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_true(isinf(tr_cpu_quota(root)));
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    assert_near(tr_cpu_quota(root), 0.5, 0);
}

#ifdef __linux__
static void assert_keeps_to(int cpu)
{
    tr_cpus_read_kinds(root);
    for (int hop = 0; hop < 3; hop++) {
        assert_int_equal(tr_cpus_choose(hop > 0), cpu);
        tr_cpus_stay();
        assert_int_equal(sched_getcpu(), cpu);
        assert_string_equal(tr_cpus_kind(), "fastest");
        tr_cpus_roam();
    }
}
#endif

TEST(a_thread_keeps_to_the_fastest_kind_of_core)
{
    struct error error;

    if (!tr_cpus_restrict("0-1", &error)) {
        print_message("# this needs CPUs 0 and 1: %s\n", error.text);
        skip();
    }
#ifdef __linux__
    tr_cpus_read_kinds(root);
    assert_null(tr_cpus_kind());
    put("sys/devices/system/cpu/cpu0/cpu_capacity", "1024\n");
    put("sys/devices/system/cpu/cpu1/cpu_capacity", "446\n");
    assert_keeps_to(0);
    put("sys/devices/cpu_core/cpus", "1,4-7\n");
    assert_keeps_to(1);
    assert_true(tr_cpus_allowed() == 2 && tr_cpus_restrict("0", &error));
    assert_string_equal(tr_cpus_kind(), "slower");
#endif
}

/* The first number, the time spent running, leaves out softirqs on some kernels. */
static double waits_after(struct waits *waits, const char *schedstat)
{
    char *path = tr_format("%s/schedstat", root);

    put("schedstat", schedstat);
    tr_waits_close(waits);
    waits->fd = open(path, O_RDONLY);
    waits->checked = 0;
    free(path);
    return tr_waits_check(waits);
}

TEST(only_time_slices_of_other_processes_are_taken_off)
{
    struct waits waits = {.fd = -1};

    assert_near(tr_waits_check(&waits), 0, 0);
    assert_near(waits_after(&waits, "1000 6000000 2\n"), 6e6, 0);
    assert_near(waits_after(&waits, "1001 6000000 2\n"), 0, 0);    /* it neither ran nor waited */
    assert_near(waits_after(&waits, "2000 9000000 1002\n"), 0, 0); /* a server's short turns */
    tr_waits_close(&waits);
}

/* Exits with the number of the first check that fails. */
static _Noreturn void check_own_writes(void)
{
    int null = open("/dev/null", O_WRONLY);

    struct export exports[TR_MOST_EXPORTS] = {{"a", abort}, {"b", abort}, {"c", abort}};

    /* tare itself does this, in a case's first process. */
    if (!tr_load_exports("probe", exports) || !tr_kept_to_itself(0))
        _exit(1);
    if (write(null, "text", 4) != 4 || tr_kept_to_itself(0) || !tr_kept_to_itself(4))
        _exit(2);
    if (mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        _exit(3);
    _exit(tr_kept_to_itself(4) ? 4 : 0);
}

TEST(a_process_keeps_to_itself_until_it_writes_or_shares_memory)
{
    int status = -1;

    if (access("/proc/self/io", R_OK) != 0) {
        print_message("# this system doesn't count what a process writes\n");
        skip();
    }

    pid_t child = fork();

    if (child == 0)
        check_own_writes();
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

#define WITH_ROOT(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_machine_keeps_its_cpus_when_this_process_is_held_to_one),
        WITH_ROOT(the_least_quota_of_a_group_and_those_above_it_counts),
        WITH_ROOT(a_container_has_its_first_version_group_at_the_top),
        WITH_ROOT(only_time_slices_of_other_processes_are_taken_off),
        cmocka_unit_test(a_process_keeps_to_itself_until_it_writes_or_shares_memory),
        WITH_ROOT(a_thread_keeps_to_the_fastest_kind_of_core),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
