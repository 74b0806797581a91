/* Adds samples to the functions that they fell in. */
#include "profile/profile.h"

#include "base/memory.h"
#include "os/files.h"
#include "os/interrupt.h"
#include "profile/sources.h"
#include "runner/worker.h"

#include <string.h>

/* A symbol with less of the samples is not split, as reading where its code came from takes time.
 */
static const double least_split_share = 0.005;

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
        (struct part){symbol, .weights = tr_alloc(symbol->size, sizeof(double))};
    return &function->parts[function->part_count - 1];
}

static void add_to_part(struct profiled *function, struct symbol *symbol, struct part_hit hit)
{
    struct part *part = part_for(function, symbol);

    *TR_PUSH(part->hits, part->hit_count) = hit;
    part->weights[hit.offset] += hit.weight;
    part->weight += hit.weight;
}

static struct profiled *add_to_symbol(struct profile *profile, struct symbol *symbol,
                                      const struct hit *hit)
{
    TR_AUTOFREE char *key = tr_format("%s\n%s", symbol->name, symbol->unit ? symbol->unit : "");
    struct profiled *function = find_or_add(profile, key, symbol->name);

    add_to_part(function, symbol,
                (struct part_hit){(uint32_t)(hit->address - symbol->start),
                                  (uint32_t)profile->processes, hit->weight});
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
    TR_AUTOFREE char *name = is_library(path)
                                 ? tr_format("[%.*s.so]", (int)(strstr(file, ".so") - file), file)
                                 : tr_copy("[the executable]");
    struct profiled *function = find_or_add(profile, name, name);

    function->unnamed_in = binary;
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

    if (symbol && !function->library && is_library(binary->path))
        function->library = tr_copy(tr_base_name(binary->path));
    return function;
}

static void add_weight(struct profile *profile, struct profiled *function, size_t process,
                       double weight)
{
    function->weights[process] += weight;
    function->weight += weight;
    profile->weight += weight;
}

void tr_profile_add(struct profile *profile, const struct samples *samples, double iterations,
                    double time, double unsampled)
{
    static const char elsewhere[] = "[kernel or waiting]";
    TR_AUTOFREE struct binary **binaries = tr_alloc(samples->files.count, sizeof(struct binary *));

    profile->sampled = samples->sampler;
    for (const struct hit *hit = samples->hits; hit && hit < samples->hits + samples->count;
         hit++) {
        bool filed = hit->file != TR_ABSENT;

        if (filed && !binaries[hit->file])
            binaries[hit->file] = tr_binary(profile->binaries, samples->files.items[hit->file]);

        struct profiled *function = add_hit(profile, filed ? binaries[hit->file] : NULL, hit);

        add_weight(profile, function, profile->processes, hit->weight);
        function->variance += samples->sampler ? hit->weight * hit->weight : 0;
    }
    if (unsampled > 0)
        add_weight(profile, find_or_add(profile, elsewhere, elsewhere), profile->processes,
                   unsampled);
    profile->iterations[profile->processes] = iterations;
    profile->times[profile->processes++] = time;
}

/* One run of addr2line for each file. */
static void find_origins(const struct profile *profile)
{
    for (size_t file = 0; file < profile->binaries->count; file++) {
        struct binary *binary = profile->binaries->items[file];
        uint64_t *addresses = NULL;
        size_t count = 0;

        for (size_t i = 0; i < profile->count; i++) {
            for (size_t j = 0; j < profile->functions[i].part_count; j++) {
                const struct part *part = &profile->functions[i].parts[j];

                if (part->symbol->binary != binary ||
                    part->weight < least_split_share * profile->weight)
                    continue;
                for (uint64_t offset = 0; offset < part->symbol->size; offset++)
                    if (part->weights[offset] != 0)
                        *TR_PUSH(addresses, count) = part->symbol->start + offset;
            }
        }
        tr_find_origins(binary, addresses, count);
        free(addresses);
    }
}

static struct profiled *piece_of(struct profile *split, const struct profiled *host,
                                 const char *inlined)
{
    bool own = !inlined || tr_same(inlined, host->name);
    TR_AUTOFREE char *key = own ? tr_copy(host->key) : tr_format("%s\n", inlined);
    struct profiled *piece = find_or_add(split, key, own ? host->name : inlined);

    if (!piece->host) {
        piece->host = host;
        piece->library = tr_copy(host->library);
    }
    return piece;
}

static void split_part(struct profile *split, const struct profiled *host, const struct part *part)
{
    struct symbol *symbol = part->symbol;

    for (const struct part_hit *hit = part->hits; hit < part->hits + part->hit_count; hit++) {
        struct profiled *piece = piece_of(
            split, host, tr_origin_at(symbol->binary, symbol->start + hit->offset)->inlined);

        add_to_part(piece, symbol, *hit);
        add_weight(split, piece, hit->process, hit->weight);
        piece->variance += split->sampled ? hit->weight * hit->weight : 0;
    }
}

struct profile tr_profile_split(const struct profile *whole)
{
    struct profile split = {whole->binaries, .processes = whole->processes,
                            .sampled = whole->sampled};

    memcpy(split.iterations, whole->iterations, sizeof split.iterations);
    memcpy(split.times, whole->times, sizeof split.times);
    find_origins(whole);
    for (size_t i = 0; i < whole->count; i++) {
        const struct profiled *host = &whole->functions[i];

        for (size_t j = 0; j < host->part_count; j++)
            split_part(&split, host, &host->parts[j]);
        if (host->part_count)
            continue;

        struct profiled *unnamed = piece_of(&split, host, NULL);

        unnamed->variance = host->variance;
        for (size_t process = 0; process < whole->processes; process++)
            add_weight(&split, unnamed, process, host->weights[process]);
    }
    return split;
}

bool tr_is_inlined(const struct profiled *function, const struct part *part)
{
    return !tr_same(function->name, part->symbol->name);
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

        for (size_t j = 0; j < function->part_count; j++) {
            free(function->parts[j].weights);
            free(function->parts[j].hits);
        }
        free(function->parts);
        free(function->key);
        free(function->name);
        free(function->library);
    }
    free(profile->functions);
    tr_index_free(&profile->keys);
    *profile = (struct profile){.binaries = profile->binaries};
}
