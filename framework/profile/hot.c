/* Lists where one case spends its time. */
#include "profile/hot.h"

#include "base/memory.h"
#include "os/files.h"
#include "profile/listing.h"
#include "runner/assess.h"
#include "runner/budget.h"

#include <math.h>

static const double sampling_seconds = 0.3, least_share = 0.01, least_share_with_assembly = 0.05;
enum { PROCESSES = 3, MOST_FUNCTIONS = 20, MOST_WITH_ASSEMBLY = 5 };

static int heaviest_function_first(const void *first, const void *second)
{
    const struct profiled *a = *(const struct profiled *const *)first;
    const struct profiled *b = *(const struct profiled *const *)second;

    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : (a > b) - (a < b);
}

const struct profiled **tr_profile_ranked(const struct profile *profile)
{
    const struct profiled **ranked = tr_alloc(profile->count, sizeof(struct profiled *));

    for (size_t i = 0; i < profile->count; i++)
        ranked[i] = &profile->functions[i];
    qsort(ranked, profile->count, sizeof(struct profiled *), heaviest_function_first);
    return ranked;
}

void tr_remark_on_unnamed(const struct profile *profile)
{
    for (size_t i = 0; i < profile->count; i++) {
        const struct profiled *function = &profile->functions[i];
        const struct binary *binary = function->unnamed_in;

        if (!binary || !binary->stripped || binary->complete ||
            function->weight < least_share_with_assembly * profile->weight)
            continue;

        TR_AUTOFREE char *remark =
            tr_format("%s is stripped, so its functions have no names: build it without "
                      "-s or strip, or install its debug symbols.",
                      tr_base_name(binary->path));

        if (!binary->owner->lacks_tools)
            tr_strings_add_once(&binary->owner->remarks, remark);
    }
}

static void add_function(struct functions *functions, const struct profiled *profiled, double whole)
{
    struct function *function = tr_functions_add(functions, profiled->name);
    TR_AUTO(listing) listing = {0};

    function->share = profiled->weight / whole;
    function->library = tr_copy(profiled->library);
    tr_listing_add(&listing, profiled, whole);
    tr_listing_locate(&listing, NULL, function);
    if (function->share >= least_share_with_assembly && functions->count <= MOST_WITH_ASSEMBLY)
        tr_add_assembly(function, &listing, 1);
}

static int largest_share_first(const void *first, const void *second)
{
    const struct function *a = first, *b = second;

    return (a->share < b->share) - (a->share > b->share);
}

/* A device's kernels. */
static void list_parts(const struct metric *time, struct functions *functions)
{
    const char *name;
    json_t *value;

    json_object_foreach(time->parts, name, value)
        tr_functions_add(functions, name)->share =
            fmin(json_number_value(value) / time->summary.median, 1);
    qsort(functions->items, functions->count, sizeof *functions->items, largest_share_first);
}

void tr_find_hot_functions(struct case_state *the_case, struct binaries *binaries)
{
    TR_AUTO(profile) profile = {.binaries = binaries};
    const char *label = "this program";

    if (the_case->over || the_case->measured.processes == 0)
        return;
    tr_assess(the_case);

    const struct metric *time = tr_result_time(the_case->result);

    if (time && json_object_size(time->parts))
        list_parts(time, &the_case->result->functions);
    else if (tr_result_measured(the_case->result, "callgrind.instructions"))
        tr_profile_instructions(&the_case, 1, &label, &profile);
    else
        tr_profile_time(&the_case, 1, &label,
                        fmax(sampling_seconds, tr_budget_of(&the_case, 1, false).processes),
                        PROCESSES, &profile);

    TR_AUTOFREE const struct profiled **ranked = tr_profile_ranked(&profile);

    for (size_t i = 0; i < profile.count && i < MOST_FUNCTIONS; i++)
        if (profile.weight > 0 && ranked[i]->weight >= least_share * profile.weight)
            add_function(&the_case->result->functions, ranked[i], profile.weight);
    tr_remark_on_unnamed(&profile);
}
