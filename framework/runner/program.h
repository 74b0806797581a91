/* A benchmark executable as the runner knows it: its cases, and the instruments that work in it. */
#ifndef TR_RUNNER_PROGRAM_H
#define TR_RUNNER_PROGRAM_H

#include "base/index.h"
#include "runner/connection.h"
#include "runner/identity.h"

struct instrument_info {
    char *id;
    bool optional;           /* not named by the user, so it may be unavailable */
    bool single;             /* it has metrics of single iterations */
    bool times_singles;      /* some of those are times */
    char *reason;            /* why it is unavailable, or NULL */
    struct result metrics;   /* only the metrics' names and reasons */
    struct strings launcher; /* empty unless it needs workers of its own */
};

/* What the survey told of a case. */
struct case_options {
    size_t call; /* how many sets of cases main runs before the one that has it */
    size_t row, fit_axis, thread_axis; /* the axes are TR_ABSENT if it has none */
    bool unoptimised, once;
    bool command;      /* an iteration is a run of a command */
    uint64_t warm_ups; /* the runs that warm it up */
    double time;       /* or 0 */
    uint64_t iterations;
};

/* What a case's first process showed, and later rounds corrected. */
struct batch_plan {
    uint64_t iterations;
    uint64_t most_iterations; /* to which a plain run's batch may grow; or 0 */
    size_t warm_ups;          /* batches */
    double pace;              /* the fewest ns that an iteration has taken, with any untimed work */
    double first_batch;       /* ns, if its batch was given; otherwise 0 */
    double overhead_share;    /* of the elapsed time, if it pauses; otherwise 0 */
    double least_batch;       /* ns: in a shorter one, the clock itself would show */
    bool awaited;             /* the body sees where each batch begins */
};

/* Some batches in a row, over which the core is taken to be in one state. */
struct burst {
    size_t process, first, count; /* `first` counts the batches of all processes */
    double state[TR_STATE_SIZE];
};

struct long_run {
    struct segment {
        double iterations, state[TR_STATE_SIZE];
    } * segments;
    size_t count;
    uint64_t iterations;
    double doubt;   /* the share of its time that may be other processes' */
    bool rising;    /* its iterations kept getting slower */
    bool subnormal; /* most of its segments computed on subnormal numbers */
    bool busy;      /* other threads went on working after it */
};

/* All that has been recorded of a case. Its result is made from this. */
struct measurements {
    struct result all; /* only its metrics: every sample, and each long run as it was measured */
    size_t processes, batches;
    size_t off_core;        /* batches whose time is not the core's: asleep, or on another clock */
    size_t rising, falling; /* processes whose batches got slower, or faster */
    size_t subnormal;       /* processes in which most batches computed on subnormal numbers */
    uint64_t unwritten;     /* these two are the most that a worker reported */
    double learned;
    double cycle;   /* the shortest CPU cycle seen, in ns, or 0 */
    double *ratios; /* for each batch, the higher wide ratio of the probes before and after it */
    struct burst *bursts;
    struct long_run *long_runs;
    struct series turns; /* of a command: the CPU time of each run that took turns */
    double false_share;  /* of a long run's rare cost, which comes only of taking turns */
    size_t burst_count, long_run_count;
};

/* A case on its way to a result. */
struct case_state {
    struct program *program;
    struct result *result;
    char *long_name; /* if another executable in its comparison has a case of its name; or NULL */
    struct case_options declared;
    struct batch_plan plan;
    struct measurements measured;

    bool over; /* skipped or failed */
    bool threaded, checkable, checked;
    bool uses_device;
    bool overlaps;          /* its set-up may run beside another */
    bool runs_unknown_code; /* on a device, in a child, or in a library that it has unloaded */
    bool paired;            /* it is one side of a comparison */
    bool forgiven;          /* it is the old side, so a process that fails may be left out */
    size_t losses;          /* how many failed processes have been left out */
    char *clash;            /* how it failed beside the others of its round, or NULL */
    char *apart;            /* why a command can't take turns, or NULL */
    bool output_varies;     /* a command's, from run to run */
    bool changed;           /* since it was last assessed */
    double idle;            /* the machine's idle ratio when it was last assessed */
};

/* Makes the executable of a layout when it is first needed. */
struct linker {
    bool (*link)(void *owner, size_t layout, struct error *error); /* NULL if all are there */
    void *owner;
    uint64_t seed;         /* of its processes' luck, which is the same on both sides */
    const double *seconds; /* for one layout */
    const char *as_built;  /* for launchers: Valgrind finds no file for the code of a layout */
};

struct program {
    /* The caller fills these, and they stay its own. No executables means this process. */
    const struct strings *executables, *arguments;
    const char *folder;
    const struct run_options *options;
    /* For commands, the words that start their worker, which are followed by those of any launcher
     * and by one of `executables`. Otherwise NULL. */
    const struct strings *harness;
    bool is_self;      /* the runner is this program too, so its `main` has run here */
    size_t first_call; /* if so, the one set of cases that it is to run */
    bool doubtful;     /* nothing in its file shows that it is a benchmark */
    /* Folders, between colons, to search for libraries after the executable's own, in place of
     * LD_LIBRARY_PATH; or NULL. The program frees it. */
    char *library_path;
    struct linker linker;

    struct identity identity;
    struct results results;
    struct case_state *cases; /* one for each of results.cases */
    struct index names;
    struct instrument_info *instruments;
    size_t instrument_count;
    struct connection supervisor;
    struct strings devices;   /* the ids of the device instruments that its cases have used */
    struct connection holder; /* a supervisor that keeps the first `held` of them open */
    size_t held;
    char *rows; /* the file in which its workers keep the results of main's earlier sets; or NULL */
    char *unfinished; /* why it is unknown whether main has further sets of cases; or NULL */
};

/* Starts the supervisor and learns what it has, which must be a case or more. An error starts with
 * `label`, which is NULL for this program itself. Free the program either way. */
enum fault tr_program_survey(struct program *program, const char *label, struct error *error);

/* Adds a case. The pointer, and each case's result, last until the next is added. */
struct case_state *tr_program_add(struct program *program, const char *name);

/* Drops each case whose `kept` is false, or none if `kept` is NULL, and indexes the rest by
 * name. */
void tr_program_keep(struct program *program, const bool *kept);

/* Has a layout linked if it isn't yet, or else abandons the run. Starting a worker does it too, but
 * a schedule calls it first, so as not to count the time. */
void tr_program_prepare(const struct program *program, size_t layout);

struct worker_start {
    size_t layout, call;
    const struct instrument_info *launcher; /* to run under; or NULL */
    const char *log;                        /* for what it prints; or NULL for standard error */
    bool devices;                           /* it is going to open their instruments */
};

bool tr_program_connect(const struct program *program, struct worker_start start,
                        struct connection *connection);

struct case_state *tr_program_find(const struct program *program, const char *name); /* or NULL */
void tr_program_free(struct program *program);
void tr_program_take_results(struct program *program, struct results *all); /* and frees it */

/* Whether to run a process again after it ended with this status. Only the old side of a comparison
 * is retried, and only until its failures clearly outnumber its successes. */
bool tr_forgives(struct case_state *the_case, enum status status);

/* Ends a case with any status but ok, dropping what it had measured. */
void tr_case_end(struct case_state *the_case, enum status status, const char *reason);

/* Drops all but a case's first `kept` long runs. */
void tr_case_drop_long_runs(struct case_state *the_case, size_t kept);

/* Takes a case back to before its first timed process. What its check found stays. */
void tr_case_restart(struct case_state *the_case);

/* Names the case NAME/bench=EXECUTABLE if another executable has a `namesake`. It also does if a
 * filter uses that name, so that a search can use one name across commits. */
void tr_case_qualify(struct case_state *the_case, const char *executable, bool namesake);

const char *tr_case_name(const struct case_state *the_case); /* as the user is to know it */

/* What --iterations, or else the case's own option, asks for; or 0. */
uint64_t tr_case_iterations(const struct case_state *the_case);

/* Whether each process times just its first iterations. Flags for batches overrule that. */
bool tr_runs_once(const struct case_state *the_case);

double tr_batch_seconds(const struct case_state *the_case); /* at its best pace */

/* Whether the probes bear on a timed case: it has one thread, on the core, and short batches. */
bool tr_follows_probes(const struct case_state *the_case);

/* The name with "*" for the value on up to two axes. The caller frees it. */
char *tr_case_pattern(const struct case_state *the_case, size_t axis, size_t other_axis);

#endif
