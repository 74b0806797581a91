/* Opens the system's counters on the events that a program chose. */
#include "counters/system.h"

#include "os/input.h"

#include <string.h>

enum { LIST_LIMIT = 1 << 20 };

char *tr_choose_events(const char *choice, struct strings *by_word, struct error *error)
{
    struct text file;
    char why[512], *events = NULL;

    if (choice[0] != '@')
        return tr_events_expand(choice, by_word, error->text, sizeof error->text);
    if (!tr_read_text(choice + 1, LIST_LIMIT, &file, error))
        return NULL;
    if (strlen(file.data) != file.length)
        tr_error_set(error, "%s: holds zero bytes: save it as UTF-8", choice + 1);
    else if (!(events = tr_events_expand(file.data, by_word, why, sizeof why)))
        tr_error_set(error, "%s: %s", choice + 1, why);
    tr_text_free(&file);
    return events;
}

void *tr_system_open(const char *events, enum tare_scope scope, enum tare_role role,
                     struct error *error)
{
    const struct tare_instrument *instrument = tr_system_counters->instrument;
    struct tare_instrument_options options = {sizeof options, events, scope, role};
    void *self = instrument->context;
    const char *reason = instrument->open(&self, &options);

    if (reason) {
        tr_error_set(error, "%s", reason);
        instrument->close(self);
        return NULL;
    }
    if (role == TARE_WORKER)
        tr_system_counters->count_all(self);
    return self;
}

void tr_system_close(void *self)
{
    if (self)
        tr_system_counters->instrument->close(self);
}

const struct tare_metric *tr_system_metric(void *self, size_t index)
{
    return self ? tr_system_counters->instrument->get_metric(self, index) : NULL;
}

size_t tr_system_count(void *self, bool working_only)
{
    const struct tare_metric *metric;
    size_t count = 0;

    for (size_t i = 0; (metric = tr_system_metric(self, i)); i++)
        count += !working_only || !metric->unavailable;
    return count;
}
