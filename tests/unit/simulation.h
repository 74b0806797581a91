/* A simulated machine for the schedules: its clock moves only by the work that it is given, and all
 * its noise comes from a seed. It checks that workers are used as runner/machine.h says. */
#ifndef TR_SIMULATION_H
#define TR_SIMULATION_H

#include "runner/program.h"

struct simulated_case {
    const char *name; /* NULL ends a list */
    const char *baseline;
    double cost;    /* ns an iteration */
    double setup;   /* seconds in each process */
    double bias;    /* a process is off by up to this fraction */
    size_t crashes; /* in this process of its own, counted from 1 */
    size_t flaky;   /* or in one of every so many */
    int answer;     /* its declared output, or 0 for none */
    bool threaded, skips, sleeps, at_random, once;
    bool writes; /* a file, in its set-up */
    double time; /* its own options */
    uint64_t iterations;

    double rare;     /* ns, with an allocation, that it pays now and then: */
    uint64_t period; /* every so many iterations; about so many if `at_random` */
    double timer;    /* or every so many seconds */

    uint64_t
        corpus; /* after so many iterations, as many more are `later` times as dear; and so on */
    double later;
    double first_use; /* ns in a process's first iteration */

    double unlucky; /* the share of its processes that are three times slower */
    double cold;    /* a batch is slower by this fraction on a fresh CPU, and then by less */
    double growth;  /* each batch is slower than the first by this fraction more */
};

struct event_seen {
    enum { OPENED, SEPARATED, RAN, FINISHED } kind;
    const struct simulated_case *in;
    size_t layout;
    uint64_t iterations;
    bool checking, kept, pinned, long_run;
    size_t others_running; /* live workers that were not held meanwhile */
};

/* The caller may set what follows `machine`, up to the gap, after simulation_init. */
struct simulation {
    struct machine machine;
    uint64_t random;
    double drift;        /* the speed swings by this fraction, every quarter of a second */
    double interrupt_at; /* seconds, or 0 for never */
    size_t cpus;         /* 0 if it can't pin */
    double busy[2];      /* the share of time in which a neighbour slows each CPU */
    double steady_until; /* seconds: till then one slows every CPU, and steadily */
    double slow_adds;    /* by which fraction that one also slows a chain of adds */
    double preemption;   /* the chance in each ms that another process takes the CPU for 3 ms */
    double stalls;       /* the same for the host, which no account shows */
    double interrupts;   /* the chance that one adds 15 to 55 us to a batch */

    struct run_options options;
    struct strings executables, arguments;
    double clock;
    bool pinned;
    size_t cpu, running;
    struct simulated_case cases[16];
    size_t case_count, processes[16];
    struct event_seen *events;
    size_t event_count;
};

#define SIMULATED_CYCLE 0.5 /* ns */
#define SIMULATED_IDLE 2.5
#define SIMULATED_SLOWDOWN 1.8 /* by a neighbour */

void simulation_init(struct simulation *simulation);
void simulation_disturb(struct simulation *simulation); /* two CPUs, with every kind of noise */
void simulation_free(struct simulation *simulation);

/* A test whose file has a set_up and a tear_down. */
#define SIMULATED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

/* Fills a program as a survey would. */
#define SIMULATE(simulation, program, ...)                                                         \
    simulate(simulation, program, (const struct simulated_case[]){__VA_ARGS__, {0}})
void simulate(struct simulation *simulation, struct program *program,
              const struct simulated_case *cases);

#endif
