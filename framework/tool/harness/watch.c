/* A thread that waits for a CPU is runnable too, so what this finds doesn't depend on the load. */
#include "tool/harness/watch.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/code.h"
#include "os/tasks.h"

#include <inttypes.h>
#include <unistd.h>

/* The shares of the looks that may find it asleep, or on several CPUs. One look shows nothing. */
static const double most_idle = 0.005, most_several = 0.05;

struct known_mapping {
    pid_t process;
    struct mapping mapping;
};

struct known_task {
    pid_t id;
    double ran; /* ns on a CPU, by its last sample */
};

static const struct mapping *mapping_at(struct watch *watch, pid_t process, uintptr_t address)
{
    for (size_t i = watch->mapping_count; i-- > 0;) {
        const struct known_mapping *known = &watch->mappings[i];

        if (known->process == process && address >= known->mapping.start &&
            address < known->mapping.end)
            return &known->mapping;
    }
    *TR_PUSH(watch->mappings, watch->mapping_count) =
        (struct known_mapping){process, tr_code_mapping_at(process, address, &watch->files)};
    return &watch->mappings[watch->mapping_count - 1].mapping;
}

/* The CPU time since its last sample; or, if the kernel keeps none, the period. */
static double weight_of(struct watch *watch, struct task task, double period)
{
    TR_AUTOFREE char *text = tr_task_fact(task, "schedstat");
    double ran = text ? (double)strtoull(text, NULL, 10) : 0;
    size_t at = watch->task_count;

    while (at > 0 && watch->tasks[at - 1].id != task.id)
        at--;

    struct known_task *known =
        at ? &watch->tasks[at - 1] : TR_PUSH(watch->tasks, watch->task_count);
    double weight = ran > 0 ? ran - known->ran : period;

    *known = (struct known_task){task.id, ran};
    return weight;
}

static void sample(struct watch *watch, struct task task, double period)
{
    uintptr_t address = tr_task_address(task);
    const struct mapping *mapping = address ? mapping_at(watch, task.process, address) : NULL;

    if (!mapping || !mapping->end)
        return; /* it is starting, or ending */

    double weight = weight_of(watch, task, period);
    const char *path = mapping->path;
    TR_AUTOFREE char *at = tr_format("%" PRIxPTR, address - mapping->bias);

    for (size_t i = 0; i + 1 < watch->placed->count; i += 2)
        if (tr_same(mapping->path, watch->placed->items[i]))
            path = watch->placed->items[i + 1];
    tr_put(watch->channel, "samples");
    tr_put_text(watch->channel, "path", path);
    tr_put_count(watch->channel, "weight", weight > 0 ? (uint64_t)weight : 0);
    tr_put_text(watch->channel, "at", at);
}

/* Gives how many threads are runnable; or 1 if none is left. */
static size_t look(struct watch *watch, double period)
{
    size_t count, runnable = 0;
    TR_AUTOFREE struct task *tasks = tr_list_tasks(&count);

    for (const struct task *task = tasks; count && task < tasks + count; task++) {
        runnable += task->runnable;
        if (watch->purpose == FOR_SAMPLES && task->runnable)
            sample(watch, *task, period);
        if (watch->purpose == FOR_FILES && task->id == task->process) {
            tr_code_files(task->process, &watch->files);
            tr_list_written(task->process, &watch->written);
        }
    }
    return count ? runnable : 1;
}

/* One process may hand over to another during a look, so an idle one is taken again. */
void tr_watch_look(struct watch *watch, double period)
{
    double start = tr_seconds();
    size_t runnable = look(watch, period);

    runnable = runnable ? runnable : look(watch, period);
    watch->looks++;
    watch->idle += runnable == 0;
    watch->several += runnable > 1;
    watch->seconds += tr_seconds() - start;
}

bool tr_watch_waits(const struct watch *watch)
{
    return watch->idle > 1 && (double)watch->idle > most_idle * (double)watch->looks;
}

bool tr_watch_spreads(const struct watch *watch)
{
    return watch->several > 1 && (double)watch->several > most_several * (double)watch->looks;
}

/* It inherits what this process has open. Any two sockets may want one port. */
void tr_watch_put_files(const struct watch *watch)
{
    TR_AUTO(strings) inherited = {0};

    tr_list_written(getpid(), &inherited);
    for (size_t i = 0; i < watch->files.count; i++) {
        tr_put(watch->channel, "runs");
        tr_put_text(watch->channel, "path", watch->files.items[i]);
    }
    for (size_t i = 0; i < watch->written.count; i++) {
        const char *path = watch->written.items[i];

        if (!tr_strings_has(&inherited, path)) {
            tr_put(watch->channel, "writes");
            tr_put_text(watch->channel, "what", *path == '/' ? path : "a socket");
        }
    }
}

void tr_watch_free(struct watch *watch)
{
    tr_strings_free(&watch->files);
    tr_strings_free(&watch->written);
    free(watch->mappings);
    free(watch->tasks);
}
