/* Begins and ends regions. After a thread's first use of a name this takes no lock, allocates
 * nothing, and writes no memory that another thread writes. */
#include <tare/regions.h>

#include "os/clock.h"
#include "regions/regions.h"

#include <errno.h>
#include <string.h>

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RARE __attribute__((noinline, cold))

/* A region may stand between a failed call and the look at its errno, so these keep that. */
RARE static struct recorder *start_recorder(void)
{
    int saved = errno;
    struct recorder *recorder = tr_recorder_start();

    errno = saved;
    return recorder;
}

RARE static struct share *look_up(struct recorder *recorder, const char *name)
{
    int saved = errno;
    struct share *share = name ? tr_recorder_share(recorder, name) : NULL;

    errno = saved;
    return share;
}

static bool read_events(const struct recorder *recorder, struct count *counts)
{
    int saved = errno;
    bool ok = tr_system_counters->read(recorder->counters, counts);

    errno = saved;
    return ok;
}

/* The text is compared even when the address is known, as a buffer may hold a new name. */
static inline bool is_named(const struct share *share, const char *name)
{
    return share && name && strcmp(share->region->name, name) == 0;
}

void tare_region_begin(const char *name)
{
    struct recorder *recorder = tr_recorder;

    if (UNLIKELY((!recorder && !(recorder = start_recorder())) || recorder->depth++ >= MAX_DEPTH)) {
        tr_regions.dropped++;
        return;
    }

    size_t depth = recorder->depth - 1;
    struct frame *frame = &recorder->frames[depth];
    struct share **recent =
        &recorder->recent[((uintptr_t)name ^ (uintptr_t)name >> 6) % RECENT_SLOTS];

    if (UNLIKELY(!is_named(*recent, name)) && !(*recent = look_up(recorder, name)))
        tr_regions.dropped++;
    frame->share = *recent;
    frame->counted =
        recorder->counters &&
        read_events(recorder, recorder->starts + depth * tr_regions.settings.event_count);
    frame->began = tr_nanoseconds();
}

/* An end that doesn't match the innermost call. Returns whether it matches one further out, in
 * which case those inside it are given up. */
RARE static bool unwind(struct recorder *recorder, const char *name)
{
    size_t match = recorder->depth;
    struct share *share = look_up(recorder, name);

    while (match && recorder->frames[match - 1].share != share)
        match--;
    if (!match) {
        if (recorder->depth == 0 && tr_began_before_fork())
            return false;
        if (share)
            share->region->stray_ends++;
        return false;
    }
    for (; recorder->depth > match; recorder->depth--)
        if (recorder->frames[recorder->depth - 1].share)
            recorder->frames[recorder->depth - 1].share->region->unended++;
    recorder->depth -= !share;
    return share;
}

RARE static bool warming_up(struct share *share)
{
    share->warm = share->region->warm_up_calls++ >= tr_regions.settings.warm_up;
    return !share->warm;
}

/* Ends the call, and returns it if it is to be recorded. */
static inline const struct frame *pop(struct recorder *recorder, const char *name)
{
    if (UNLIKELY(recorder->depth > MAX_DEPTH)) {
        recorder->depth--;
        return NULL;
    }
    if (UNLIKELY(!recorder->depth ||
                 !is_named(recorder->frames[recorder->depth - 1].share, name)) &&
        !unwind(recorder, name))
        return NULL;

    const struct frame *frame = &recorder->frames[--recorder->depth];

    return UNLIKELY(!frame->share->warm) && warming_up(frame->share) ? NULL : frame;
}

/* Apart, so that its large arrays cost a program that counts no events nothing. */
__attribute__((noinline)) static void end_with_events(struct recorder *recorder, const char *name,
                                                      uint64_t ended)
{
    struct count counts[TR_MAX_EVENTS];
    uint64_t row[ROW_LIMIT];
    bool counted = read_events(recorder, counts);
    const struct frame *frame = pop(recorder, name);
    size_t events = tr_regions.settings.event_count, width = ROW_EVENTS;

    if (!frame)
        return;
    row[ROW_CALLS] = 1;
    row[ROW_NANOSECONDS] = ended - frame->began;
    row[ROW_COUNTED_CALLS] = counted && frame->counted;
    for (size_t i = 0; row[ROW_COUNTED_CALLS] && i < events; i++) {
        struct count span =
            tr_count_since(counts[i], recorder->starts[recorder->depth * events + i]);

        row[width++] = span.value;
        row[width++] = span.enabled;
        row[width++] = span.running;
    }
    tr_ledger_add(frame->share->ledger, row, width);
}

void tare_region_end(const char *name)
{
    uint64_t ended = tr_nanoseconds();
    struct recorder *recorder = tr_recorder;
    const struct frame *frame;

    if (UNLIKELY(!recorder) && !(recorder = start_recorder()))
        return;
    if (recorder->counters)
        end_with_events(recorder, name, ended);
    else if ((frame = pop(recorder, name)))
        tr_ledger_add(frame->share->ledger, (const uint64_t[]){1, ended - frame->began}, 2);
}
