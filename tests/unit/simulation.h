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
    int answer;     /* its declared output, or 0 for none */
    size_t crashes; /* in this process of its own, counted from 1 */
    bool threaded, skips;
};

struct event_seen {
    enum { OPENED, RAN, FINISHED } kind;
    const struct simulated_case *in;
    size_t layout;
    uint64_t iterations;
    bool checking, kept, pinned;
    size_t others_running; /* live workers that were not held meanwhile */
};

/* The caller may set the first three, after simulation_init. */
struct simulation {
    struct machine machine;
    uint64_t random;
    double drift;        /* the speed swings by this fraction, every quarter of a second */
    double interrupt_at; /* seconds, or 0 for never */

    struct run_options options;
    struct strings executables, arguments;
    double clock;
    bool pinned;
    size_t running;
    struct simulated_case cases[16];
    size_t case_count, processes[16];
    struct event_seen *events;
    size_t event_count;
};

#define SIMULATED_CYCLE 0.5 /* ns */

void simulation_init(struct simulation *simulation);
void simulation_free(struct simulation *simulation);

/* Fills a program as a survey would. */
#define SIMULATE(simulation, program, ...)                                                         \
    simulate(simulation, program, (const struct simulated_case[]){__VA_ARGS__, {0}})
void simulate(struct simulation *simulation, struct program *program,
              const struct simulated_case *cases);

#endif
