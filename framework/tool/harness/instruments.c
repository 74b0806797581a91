/* Fits the built-in instruments to commands, and makes one of --parse. */
#include "tool/harness/instruments.h"

#include "base/memory.h"
#include "base/number.h"
#include "builtin.h"

#include <math.h>

static const struct command_run *current;

static void do_nothing(void *self)
{
    (void)self;
}

static void measure_usage(void *self, size_t index, struct tare_measurement *out)
{
    (void)self;
    out->value = index < TR_USES ? fmax(current->used[index], 0) : NAN;
}

static const char *refuse(void **self, const struct tare_instrument_options *options)
{
    (void)self, (void)options;
    return "it measures only a benchmark's own process, and not a command";
}

/* Perf's events are inherited, so they serve as they are. */
const struct tare_instrument *const *tr_harness_instruments(struct command_run *run)
{
    static struct tare_instrument rusage, alloc, kperf, latency;
    static const struct tare_instrument *const all[] = {&tr_wall_instrument,
                                                        &tr_perf_instrument,
                                                        &tr_callgrind_children_instrument,
                                                        &rusage,
                                                        &tr_manual_instrument,
                                                        &alloc,
                                                        &kperf,
                                                        &latency,
                                                        NULL};

    current = run;
    rusage = tr_rusage_instrument;
    rusage.start = rusage.stop = do_nothing;
    rusage.get_measurement = measure_usage;
    alloc = tr_alloc_instrument;
    kperf = tr_kperf_instrument;
    latency = tr_latency_instrument;
    alloc.open = kperf.open = latency.open = refuse;
    alloc.close = kperf.close = latency.close = NULL;
    return all;
}

static const struct tare_metric *parsed_metric(void *self, size_t index)
{
    const struct parsed *parsed = self;

    return index < parsed->count ? &parsed->metrics[index] : NULL;
}

static void measure_parsed(void *self, size_t index, struct tare_measurement *out)
{
    out->value = ((const struct parsed *)self)->values[index];
    out->unused = isnan(out->value);
}

/* A program's own figure mostly moves with the machine, as a time does. */
void tr_parsed_open(struct parsed *parsed, const struct strings *patterns)
{
    size_t count = patterns->count;

    *parsed = (struct parsed){tr_alloc(count, sizeof *parsed->patterns),
                              tr_alloc(count, sizeof *parsed->metrics),
                              tr_alloc(count, sizeof *parsed->values),
                              count,
                              {.size = sizeof parsed->instrument,
                               .id = "user",
                               .context = parsed,
                               .get_metric = parsed_metric,
                               .start = do_nothing,
                               .stop = do_nothing,
                               .get_measurement = measure_parsed}};
    for (size_t i = 0; i < count; i++) {
        tr_pattern_open(&parsed->patterns[i], patterns->items[i], &(struct error){{0}});
        parsed->metrics[i] = (struct tare_metric){.size = sizeof(struct tare_metric),
                                                  .name = parsed->patterns[i].name,
                                                  .better = parsed->patterns[i].better,
                                                  .kind = TARE_NOISY_COUNT};
        parsed->values[i] = NAN;
    }
}

void tr_parsed_read(struct parsed *parsed, struct command_run *run)
{
    for (size_t i = 0; i < parsed->count && !run->failed; i++) {
        const struct pattern *pattern = &parsed->patterns[i];
        TR_AUTOFREE char *found = NULL;

        for (size_t stream = 0, size; !found && stream < 2; stream++) {
            const char *text = tr_run_output(run, stream, &size);

            found = tr_pattern_find(pattern, text, size);
        }
        if (!found)
            tr_run_fail(run, "printed nothing that matches '%s', for %s", pattern->text,
                        pattern->name);
        else if (!tr_parse_number(tr_trim(found), &parsed->values[i]))
            tr_run_fail(run, "printed '%.40s' for %s, which is not a number such as 1234.5", found,
                        pattern->name);
    }
}

void tr_parsed_close(struct parsed *parsed)
{
    for (size_t i = 0; i < parsed->count; i++)
        tr_pattern_close(&parsed->patterns[i]);
    free(parsed->patterns);
    free(parsed->metrics);
    free(parsed->values);
}
