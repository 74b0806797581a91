/* Adds samples to the functions that they fell in. */
#include "profile/profile.h"

#include "base/memory.h"
#include "os/files.h"
#include "os/interrupt.h"
#include "runner/worker.h"

#include <string.h>

static struct profiled *find_or_add(struct profile *profile, const char *key, const char *name)
{
    size_t at = tr_index_add(&profile->keys, key, profile->count);

    if (at != TR_ABSENT)
        return &profile->functions[at];
    *TR_PUSH(profile->functions, profile->count) =
        (struct profiled){.key = tr_copy(key), .name = tr_copy(name)};
    return &profile->functions[profile->count - 1];
}

static struct part *part_for(struct profiled *function, struct symbol *symbol)
{
    for (struct part *part = function->parts; part && part < function->parts + function->part_count;
         part++)
        if (part->symbol->size == symbol->size && tr_same(part->symbol->part, symbol->part))
            return part;
    *TR_PUSH(function->parts, function->part_count) =
        (struct part){symbol, tr_alloc(symbol->size, sizeof(double)), 0};
    return &function->parts[function->part_count - 1];
}

static struct profiled *add_to_symbol(struct profile *profile, struct symbol *symbol,
                                      const struct hit *hit)
{
    char *key = tr_format("%s\n%s", symbol->name, symbol->unit ? symbol->unit : "");
    struct profiled *function = find_or_add(profile, key, symbol->name);
    struct part *part = part_for(function, symbol);

    part->weights[hit->address - symbol->start] += hit->weight;
    part->weight += hit->weight;
    free(key);
    return function;
}

static bool is_library(const char *path)
{
    return strstr(tr_base_name(path), ".so");
}

/* The sides' executables may have different names, and their libraries different versions. */
static struct profiled *add_to_file(struct profile *profile, const struct binary *binary)
{
    const char *path = binary->path, *file = tr_base_name(path);
    char *name = is_library(path) ? tr_format("[%.*s.so]", (int)(strstr(file, ".so") - file), file)
                                  : tr_copy("[the executable]");
    struct profiled *function = find_or_add(profile, name, name);

    function->unnamed_in = binary;
    free(name);
    return function;
}

static struct profiled *add_hit(struct profile *profile, struct binary *binary,
                                const struct hit *hit)
{
    const char *elsewhere = hit->address ? "[code in no file]" : "[child processes]";
    struct symbol *symbol = binary ? tr_symbol_at(binary, hit->address) : NULL;
    struct profiled *function = symbol   ? add_to_symbol(profile, symbol, hit)
                                : binary ? add_to_file(profile, binary)
                                         : find_or_add(profile, elsewhere, elsewhere);

    function->foreign = !binary;
    if (symbol && !function->library && is_library(binary->path))
        function->library = tr_copy(tr_base_name(binary->path));
    return function;
}

static void add_weight(struct profile *profile, struct profiled *function, double weight)
{
    function->weights[profile->processes] += weight;
    function->weight += weight;
    profile->weight += weight;
}

/* The body may have no sample, and still be what calls the rest. */
static void add_body(struct profile *profile, const struct samples *samples)
{
    const struct hit *body = &samples->body;

    if (!body->address || body->file == TR_ABSENT)
        return;

    struct binary *binary = tr_binary(profile->binaries, samples->files.items[body->file]);

    profile->body = tr_symbol_at(binary, body->address);
    add_hit(profile, binary, body);
}

void tr_profile_add(struct profile *profile, const struct samples *samples, double iterations,
                    double time, double unsampled)
{
    static const char elsewhere[] = "[kernel or waiting]";
    struct binary **binaries = tr_alloc(samples->files.count, sizeof(struct binary *));

    if (profile->processes == 0) {
        tr_strings_merge(&profile->files, &samples->files);
        add_body(profile, samples);
    }
    for (const struct hit *hit = samples->hits; hit && hit < samples->hits + samples->count;
         hit++) {
        bool filed = hit->file != TR_ABSENT;

        if (filed && !binaries[hit->file])
            binaries[hit->file] = tr_binary(profile->binaries, samples->files.items[hit->file]);

        struct profiled *function = add_hit(profile, filed ? binaries[hit->file] : NULL, hit);

        add_weight(profile, function, hit->weight);
        function->variance += samples->sampler ? hit->weight * hit->weight : 0;
    }
    if (unsampled > 0)
        add_weight(profile, find_or_add(profile, elsewhere, elsewhere), unsampled);
    profile->iterations[profile->processes] = iterations;
    profile->times[profile->processes++] = time;
    free(binaries);
}

const struct profiled *tr_profile_find(const struct profile *profile, const char *key)
{
    size_t at = tr_index_find(&profile->keys, key);

    return at == TR_ABSENT ? NULL : &profile->functions[at];
}

void tr_profile_remark(struct profile *profile, const struct worker *worker, const char *label)
{
    const struct samples *samples = &worker->report.samples;
    char *remark;

    if (tr_interrupted())
        return;
    if (worker->status != STATUS_OK)
        remark = tr_format("%s could not be profiled in %s: %.*s.", tr_case_name(worker->the_case),
                           label, (int)strcspn(worker->reason ? worker->reason : "", "\n"),
                           worker->reason ? worker->reason : "");
    else if (samples->reason)
        remark = tr_format("There is no profile of %s, as %s: --instruments callgrind needs none.",
                           label, samples->reason);
    else
        remark = tr_format("Callgrind left no profile of %s: check that TMPDIR has space.", label);
    tr_strings_add_once(&profile->binaries->remarks, remark);
    free(remark);
}

void tr_profile_free(struct profile *profile)
{
    for (size_t i = 0; i < profile->count; i++) {
        struct profiled *function = &profile->functions[i];

        for (size_t j = 0; j < function->part_count; j++)
            free(function->parts[j].weights);
        free(function->parts);
        free(function->key);
        free(function->name);
        free(function->library);
    }
    free(profile->functions);
    tr_index_free(&profile->keys);
    tr_strings_free(&profile->files);
    *profile = (struct profile){.binaries = profile->binaries};
}
