/* Opens the system's counters on the events that a program chose. */
#include "counters/system.h"

#include "base/memory.h"
#include "os/input.h"

#include <string.h>

enum { LIST_LIMIT = 1 << 20 };

struct list_file {
    const char *path;
    struct text text;
    bool read;
    struct error *error;
};

static void read_list(void *data)
{
    struct list_file *file = data;

    file->read = tr_read_text(file->path, LIST_LIMIT, &file->text, file->error);
}

char *tr_choose_events(const char *choice, struct strings *by_word, struct error *error)
{
    if (choice[0] != '@')
        return tr_events_expand(choice, by_word, error->text, sizeof error->text);

    struct list_file file = {.path = choice + 1, .error = error};
    char why[512], *events = NULL;

    if (!tr_try(read_list, &file))
        tr_error_set(error, "%s: out of memory", file.path);
    else if (file.read && strlen(file.text.data) != file.text.length)
        tr_error_set(error, "%s: holds zero bytes: save it as UTF-8", file.path);
    else if (file.read && !(events = tr_events_expand(file.text.data, by_word, why, sizeof why)))
        tr_error_set(error, "%s: %s", file.path, why);
    tr_text_free(&file.text);
    return events;
}

void *tr_system_open(const char *events, enum tare_scope scope, enum tare_role role,
                     struct error *error)
{
    const struct tare_instrument *instrument = tr_system_counters->instrument;
    struct tare_instrument_options options = {sizeof options, events, scope, .role = role};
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
