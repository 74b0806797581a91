/* Cases that misbehave, between two that don't. Those that leave traces append them to $LOG. */
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <tare.h>
#include <time.h>
#include <unistd.h>

static void note(const char *word)
{
    FILE *file = getenv("LOG") ? fopen(getenv("LOG"), "a") : NULL;

    if (file) {
        fprintf(file, "%s %ld\n", word, (long)getpid());
        fclose(file);
    }
}

static void work(tare_state *state)
{
    uint64_t x = 3;

    TARE_LOOP(state) {
        for (int i = 0; i < 20; i++) {
            x *= x;
            TARE_KEEP(x);
        }
    }
}

static void nap(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

static void wait_for_ever(void)
{
    signal(SIGTERM, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    for (;;)
        pause();
}

static void leave_child(void)
{
    if (fork() == 0) {
        note("child");
        wait_for_ever();
    }
}

BENCHMARK(first)
{
    work(state);
}

BENCHMARK(aborts)
{
    TARE_LOOP(state) {
        abort();
    }
}

BENCHMARK(exits)
{
    TARE_LOOP(state) {
        exit(0);
    }
}

BENCHMARK(hangs)
{
    leave_child();
    TARE_LOOP(state) {
        note("hanging");
        wait_for_ever();
    }
}

BENCHMARK(leaves_child)
{
    leave_child();
    work(state);
}

/* The child keeps the socket open, so the worker's death closes nothing. */
BENCHMARK(dies_with_child)
{
    leave_child();
    raise(SIGKILL);
}

BENCHMARK(no_loop)
{
}

BENCHMARK(breaks)
{
    TARE_LOOP(state) {
        break;
    }
}

BENCHMARK(two_loops)
{
    work(state);
    work(state);
}

BENCHMARK(closes_descriptors)
{
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    wait_for_ever();
}

BENCHMARK(rubbish, .args = TARE_STRINGS(NULL, "binary", "endless", "early", "index", "chatter"))
{
    static const char *const lines[] = {"\x01\xff\n", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
                                        "done status=ok\n", "value metric=99 value=1\n",
                                        "chatter\n"};
    const char *kind = tare_arg_text(state, 0);
    size_t which = kind[0] == 'b'                     ? 0
                   : kind[1] == 'n' && kind[0] == 'e' ? 1
                   : kind[0] == 'e'                   ? 2
                   : kind[0] == 'i'                   ? 3
                                                      : 4;

    while (dprintf(3, "%s", lines[which]) > 0 && (which == 1 || which == 4))
        continue;
    work(state);
}

static int step;

static void die_at(int here)
{
    if (step == here)
        raise(SIGKILL);
}

static void *die_in_setup(tare_state *state)
{
    step = (int)tare_arg(state, 0);
    die_at(0);
    return NULL;
}

static void die_in_teardown(void *data)
{
    (void)data;
    die_at(5);
}

static void die_at_exit(void)
{
    die_at(6);
}

BENCHMARK(killed, .args = TARE_RANGE(NULL, 0, 6, 1), .setup = die_in_setup,
          .teardown = die_in_teardown)
{
    atexit(die_at_exit);
    die_at(1);
    TARE_LOOP(state) {
        die_at(tare_iterations(state) < 3 ? 2 : 3);
    }
    die_at(4);
}

static void *logged_setup(tare_state *state)
{
    static int value = 7;

    note("setup");
    if (tare_arg(state, 0) == 2)
        tare_fail(state, "the set-up gave up");
    return &value;
}

static void logged_teardown(void *data)
{
    note(*(int *)data == 7 ? "teardown" : "wrong");
}

BENCHMARK(fixture, .args = TARE_ARGS(0, 1, 2, 3), .setup = logged_setup,
          .teardown = logged_teardown)
{
    note("body");
    if (tare_arg(state, 0) == 3) {
        tare_skip(state, "not today: %d", *(int *)tare_data(state));
        return;
    }
    TARE_LOOP(state) {
        if (tare_arg(state, 0) == 1) {
            tare_fail(state, "wrong answer: %d", *(int *)tare_data(state));
            return;
        }
    }
}

BENCHMARK(slow_setup)
{
    note("setup");
    nap(150);
    work(state);
}

BENCHMARK(slow_body)
{
    TARE_LOOP(state) {
        note("iteration");
        nap(600);
    }
}

BENCHMARK(counted)
{
    TARE_LOOP(state) {
        note("iteration");
    }
}

static bool spoiled;

BENCHMARK(spoils, .args = TARE_ARGS(1, 2))
{
    if (spoiled)
        tare_fail(state, "another case's change is visible");
    spoiled = true;
    work(state);
}

BENCHMARK(prints)
{
    puts("{ not JSON");
    if (!setlocale(LC_ALL, "") || (getenv("COMMA") && *localeconv()->decimal_point != ','))
        tare_fail(state, "no such locale");
    tare_set_counter(state, "half", 0.5, "", TARE_NEITHER);
    work(state);
}

static void odd_counters(tare_state *state)
{
    tare_set_counter(state, "nan", NAN, "", TARE_LOWER);
    tare_set_counter(state, "bad\xff", 2, "\"", TARE_LOWER);
    work(state);
}

TARE_REGISTER(odd_names)
{
    TARE_ADD("odd", odd_counters,
             .args = TARE_STRINGS(NULL, "\"a b\\%\"", "\033[2J\n", "\xff", "\xfe", "[é]"));
}

BENCHMARK(last)
{
    work(state);
}
