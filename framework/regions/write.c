/* Writes the regions' results file, when the program asks and when it exits. */
#include <tare/regions.h>

#include "base/memory.h"
#include "regions/regions.h"
#include "results/write.h"

#include <string.h>
#include <unistd.h>

struct region_file {
    const char *path;
    struct results results;
    bool written;
    struct error error;
};

static void put_on_disk(void *data)
{
    struct region_file *file = data;

    file->written = tr_output_put(file->path, tr_write_results, &file->results, &file->error);
}

static void collect_and_write(struct region_file *file)
{
    struct held_signals held;

    tr_hold_signals(&held);
    if (!tr_collect_regions(&file->results) || !tr_try(put_on_disk, file))
        tr_error_set(&file->error, "can't write %s: out of memory", file->path);
    tr_release_signals(&held);
    tr_results_free(&file->results);
}

bool tare_regions_write(const char *path, char *why, size_t why_size)
{
    struct region_file file = {.path = path, .error = {"tare_regions_write needs a path"}};

    tr_regions_start();
    if (path)
        collect_and_write(&file);
    if (why)
        snprintf(why, why_size, "%s", file.written ? "" : file.error.text);
    return file.written;
}

void tr_write_regions_at_exit(void)
{
    const char *pattern = tr_regions.settings.path, *mark = strstr(pattern, "%p");
    char numbered[sizeof tr_regions.settings.path + 32];
    struct region_file file = {.path = mark ? numbered : pattern};

    /* A forked child would overwrite its parent's file. */
    if (!*pattern || (tr_regions.forked && !mark))
        return;
    if (mark)
        snprintf(numbered, sizeof numbered, "%.*s%ld%s", (int)(mark - pattern), pattern,
                 (long)getpid(), mark + 2);
    collect_and_write(&file);
}
