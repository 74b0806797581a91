/* The supervisor's description of the cases and the instruments. */
#include "worker/describe.h"

#include "base/memory.h"
#include "registry/registry.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void put_case(struct channel *channel, const struct listed_case *listed)
{
    const struct tare_case *family = listed->family;
    struct cell cells[TR_MOST_AXES];
    size_t count = tr_axis_row(family->args, listed->row, cells);
    TR_AUTOFREE char *baseline = tr_listed_baseline(listed);

    tr_put(channel, "case");
    tr_put_text(channel, "name", listed->name);
    tr_put_text(channel, "family", family->name);
    tr_put_count(channel, "row", listed->row);
    tr_put_text(channel, "file", family->file);
    tr_put_count(channel, "line", family->line);
    tr_put_text(channel, "tags", family->tags);
    tr_put_text(channel, "baseline", baseline);
    tr_put_text(channel, "compiler", family->compiler);
    tr_put_text(channel, "flags", family->flags);
    tr_put_number(channel, "time", family->time > 0 ? family->time : NAN);
    tr_put_count(channel, "iterations", family->iterations);
    tr_put_count(channel, "once", family->once != 0);
    for (size_t i = 0; i < count; i++) {
        char number[24];

        snprintf(number, sizeof number, "%" PRId64, cells[i].number);
        tr_put(channel, "arg");
        tr_put_text(channel, "name", cells[i].name);
        tr_put_text(channel, cells[i].text ? "text" : "number",
                    cells[i].text ? cells[i].text : number);
        tr_put_count(channel, "threads", cells[i].threads);
        tr_put_count(channel, "fit", cells[i].fit);
    }
}

bool tr_describe_cases(struct channel *channel, struct error *error)
{
    struct listed_case *cases;
    size_t count;
    bool ok = tr_registry_list(&cases, &count, error);

    for (size_t i = 0; ok && i < count; i++) {
        put_case(channel, &cases[i]);
        if (i % 256 == 255)
            tr_channel_flush(channel);
    }
    tr_listed_free(cases, count);
    return ok;
}

void tr_describe_instrument(const struct meter *meter, size_t position, bool optional,
                            struct channel *channel)
{
    const struct open_instrument *open = &meter->instruments[position];
    const struct tare_instrument *instrument = open->vtable;
    const char *const *launcher = instrument->get_launcher && !open->unavailable
                                      ? instrument->get_launcher(open->self)
                                      : NULL;

    tr_put(channel, "instrument");
    tr_put_text(channel, "id", instrument->id);
    tr_put_text(channel, "reason", open->unavailable);
    tr_put_count(channel, "optional", optional);
    tr_meter_put_metrics(meter, position, channel);
    for (; launcher && *launcher; launcher++) {
        tr_put(channel, "launcher");
        tr_put_text(channel, "word", *launcher);
    }
}
