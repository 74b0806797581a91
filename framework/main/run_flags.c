/* Defines and checks the flags for choosing and measuring cases. */
#include "main/run_flags.h"

#include "base/glob.h"
#include "base/memory.h"
#include "base/number.h"
#include "counters/system.h"
#include "os/cpus.h"
#include "os/output.h"
#include "registry/axis.h"

#include <errno.h>
#include <string.h>

static bool set_at_most(void *field, const char *value, uint64_t most, struct error *error)
{
    return tr_flag_count(field, value, error) &&
           (*(uint64_t *)field <= most ||
            TR_FAIL(error, "the limit is %llu", (unsigned long long)most));
}

static bool set_iterations(void *field, const char *value, struct error *error)
{
    return set_at_most(field, value, TR_MOST_ITERATIONS, error);
}

static bool set_repeats(void *field, const char *value, struct error *error)
{
    return set_at_most(field, value, 100000, error);
}

/* Larger ones would not survive as JSON numbers. */
static bool set_seed(void *field, const char *value, struct error *error)
{
    return (tr_parse_count(value, field) && *(uint64_t *)field <= UINT64_C(1) << 53) ||
           TR_FAIL(error, "'%s' is not a whole number from 0 to 2^53", value);
}

static bool set_patience(void *field, const char *value, struct error *error)
{
    struct patience *patience = field;

    patience->given = true;
    return tr_parse_seconds(value, &patience->seconds) ||
           TR_FAIL(error, "'%s' is not a time of 0 or more, such as 0.5, 200ms or 2m", value);
}

static bool set_shard(void *field, const char *value, struct error *error)
{
    struct shard_choice *shard = field;
    size_t length = strcspn(value, "/");
    TR_AUTOFREE char *index = tr_copy_bytes(value, length);
    bool ok = value[length] && tr_parse_count(index, &shard->index) &&
              tr_parse_count(value + length + 1, &shard->count) && shard->index >= 1 &&
              shard->index <= shard->count && shard->count <= 10000;

    return ok || TR_FAIL(error, "'%s' is not I/N, with I from 1 to N and N at most 10000", value);
}

static bool set_scope(void *field, const char *value, struct error *error)
{
    *(bool *)field = tr_same(value, "thread");
    return *(bool *)field || tr_same(value, "process") ||
           TR_FAIL(error, "'%s' is neither process nor thread", value);
}

#define AT(member) offsetof(struct run_flags, member)

const struct flag tr_choosing_flags[] = {
    {"filter", "GLOB", tr_flag_each, AT(options.filters), "only cases that match; may be repeated"},
    {"exclude", "GLOB", tr_flag_each, AT(options.excludes), "leave out cases that match"},
    {"tag", "LIST", tr_flag_list, AT(options.tags), "only cases with one of these tags"},
    {"shard", "I/N", set_shard, AT(options.shard), "only part I of N, counted from 1"},
    {0},
};

const struct flag tr_measuring_flags[] = {
    {"time", "SECONDS", tr_flag_seconds, AT(options.time),
     "real time for each case, half of it one long run (1; 2 when comparing)"},
    {"quick", NULL, tr_flag_switch, AT(options.quick), "no long run, and a tenth of the time"},
    {"patience", "SECONDS", set_patience, AT(options.patience),
     "further time for a case that finds no quiet core (a fifth more)"},
    {"processes", "N", set_repeats, AT(options.processes),
     "exactly this many short processes for each case"},
    {"samples", "N", set_repeats, AT(options.samples),
     "exactly this many batches in each process; implies --quick"},
    {"iterations", "N", set_iterations, AT(options.iterations),
     "exactly this many iterations in each batch"},
    {"timeout", "SECONDS", tr_flag_seconds, AT(options.timeout),
     "the longest wait for a set-up or a batch (60)"},
    {"seed", "N", set_seed, AT(options.seed), "for the cases' random inputs (1)"},
    {"cpu", "LIST", tr_flag_text, AT(cpus), "run on these CPUs, such as 2 or 0-3"},
    {"cold", NULL, tr_flag_switch, AT(options.cold), "empty the caches before each iteration"},
    {"instruments", "LIST", tr_flag_list, AT(options.instruments),
     "wall, perf, kperf, callgrind, rusage, alloc, latency, or your own"},
    {"events", "LIST", tr_flag_each, AT(event_lists), "counter events or presets, or @FILE"},
    {"scope", "SCOPE", set_scope, AT(options.thread_scope),
     "count the whole process (default), or one thread"},
    {"plugin", "FILE", tr_flag_each, AT(options.plugins),
     "load an instrument from a shared object"},
    {0},
};

static bool expand_events(struct run_flags *flags, struct error *error)
{
    TR_AUTO(text) all = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < flags->event_lists.count; i++) {
        TR_AUTOFREE char *events =
            tr_choose_events(flags->event_lists.items[i], &flags->options.wanted_events, error);

        if ((ok = events != NULL))
            tr_text_addf(&all, "%s\n", events);
    }
    if (ok && all.length) {
        flags->options.events = tr_events_expand(all.data, NULL, error->text, sizeof error->text);
        ok = flags->options.events != NULL;
    }
    return ok || TR_FAIL(error, "--events: %s", error->text);
}

bool tr_run_flags_apply(struct run_flags *flags, struct error *error)
{
    struct run_options *options = &flags->options;

    if (!expand_events(flags, error))
        return false;
    options->quick |= options->samples > 0 || options->in_process;
    options->default_instruments = options->instruments.count == 0;
    if (options->events && !tr_strings_has(&options->instruments, "perf") &&
        !tr_strings_has(&options->instruments, "kperf"))
        tr_strings_add(&options->instruments, tr_system_counters->instrument->id);
    /* Workers may run in another folder. */
    for (size_t i = 0; i < options->plugins.count; i++) {
        char *path = realpath(options->plugins.items[i], NULL);

        if (!path)
            return TR_FAIL(error, "--plugin: %s: %s", options->plugins.items[i], strerror(errno));
        free(options->plugins.items[i]);
        options->plugins.items[i] = path;
    }
    options->pinned = flags->cpus != NULL;
    return !flags->cpus || tr_cpus_restrict(flags->cpus, error) ||
           TR_FAIL(error, "--cpu: %s", error->text);
}

static void warn_of_brackets(const char *flag, const struct strings *globs)
{
    for (size_t i = 0; i < globs->count; i++)
        if (tr_glob_has_open_bracket(globs->items[i]))
            tr_say("--%s '%s' has a [ with no ], so it is taken as plain text", flag,
                   globs->items[i]);
}

void tr_warn_of_filters(const struct run_flags *flags)
{
    warn_of_brackets("filter", &flags->options.filters);
    warn_of_brackets("exclude", &flags->options.excludes);
}

void tr_run_flags_free(struct run_flags *flags)
{
    tr_strings_free(&flags->options.filters);
    tr_strings_free(&flags->options.excludes);
    tr_strings_free(&flags->options.tags);
    tr_strings_free(&flags->options.instruments);
    tr_strings_free(&flags->options.plugins);
    tr_strings_free(&flags->event_lists);
    tr_strings_free(&flags->options.wanted_events);
    free(flags->options.events);
}
