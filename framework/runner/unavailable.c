/* Sets what was asked for against what was measured. */
#include "runner/unavailable.h"

#include "base/memory.h"

#include <string.h>

void tr_find_remarks(const struct program *program, struct strings *remarks)
{
    const char *flags = tr_json_text(program->results.context, "flags");

    if (flags && (strstr(flags, " sanitizer") || strstr(flags, "-fsanitize=")) &&
        !program->options->dry_run)
        tr_strings_add(remarks,
                       "the cases were built with a sanitizer, which slows them many times over");
    for (size_t at = 0; at < program->instrument_count; at++) {
        const struct instrument_info *instrument = &program->instruments[at];

        if (instrument->optional && instrument->reason)
            tr_strings_addf(remarks, "%s unavailable: %.*s (see `tare doctor`)", instrument->id,
                            (int)strcspn(instrument->reason, "\n"), instrument->reason);
        for (size_t i = 0; i < instrument->metrics.metric_count; i++) {
            const struct metric *metric = &instrument->metrics.metrics[i];

            if (metric->reason && !tr_strings_has(&program->options->wanted_events, metric->name))
                tr_strings_addf(remarks, "%s.%s unavailable: %.*s", instrument->id, metric->name,
                                (int)strcspn(metric->reason, "\n"), metric->reason);
        }
    }
}

/* The first case that lacks `name`; or with no name, that lacks all of the instrument's metrics. */
static void find_lack(const struct program *program, const char *id, const char *name,
                      struct strings *missing)
{
    for (size_t i = 0; i < program->results.case_count; i++) {
        const struct result *result = &program->results.cases[i];
        const char *reason = NULL;
        bool has = false;

        for (size_t j = 0; j < result->metric_count; j++) {
            const struct metric *metric = &result->metrics[j];

            /* A case with several threads has no single calls to time, and its metric says so. */
            if (metric->single && metric->kind == KIND_TIME && result->threads > 1)
                continue;
            if (tr_same(metric->instrument, id) && (!name || tr_same(metric->name, name))) {
                has |= !metric->reason || metric->below > 0;
                reason = reason ? reason : metric->reason;
            }
        }
        if (reason && !has) {
            tr_strings_addf(missing, "%s%s%s unavailable for %s: %s", id, name ? "." : "",
                            name ? name : "", result->name, reason);
            return;
        }
    }
}

/* `list` is an event that the user named, or a preset's, of which one is enough. */
static void find_missing_events(const struct program *program,
                                const struct instrument_info *instrument, const char *list,
                                struct strings *missing)
{
    TR_AUTO(strings) events = {0}, lacking = {0};

    tr_strings_split(&events, list, ",");
    for (size_t i = 0; i < events.count; i++) {
        const struct metric *metric =
            tr_result_metric(&instrument->metrics, instrument->id, events.items[i]);

        if (metric && metric->reason)
            tr_strings_addf(&lacking, "%s.%s unavailable: %s", instrument->id, metric->name,
                            metric->reason);
        else if (metric)
            find_lack(program, instrument->id, metric->name, &lacking);
    }
    if (lacking.count == events.count)
        tr_strings_merge(missing, &lacking);
}

void tr_find_unavailable(const struct program *program, struct strings *all)
{
    const struct strings *wanted = &program->options->wanted_events;

    for (size_t at = 0; at < program->instrument_count; at++) {
        const struct instrument_info *instrument = &program->instruments[at];
        TR_AUTO(strings) missing = {0};

        /* A wall time that is too short to measure is reported with its case, and not here. */
        if (instrument->optional || (tr_same(instrument->id, "wall") && !instrument->reason))
            continue;
        if (instrument->reason)
            tr_strings_addf(&missing, "%s unavailable: %s", instrument->id, instrument->reason);
        for (size_t i = 0; !instrument->reason && i < wanted->count; i++)
            find_missing_events(program, instrument, wanted->items[i], &missing);
        if (missing.count == 0)
            find_lack(program, instrument->id, NULL, &missing);
        tr_strings_merge(all, &missing); /* both sides of a comparison may lack the same */
    }
}
