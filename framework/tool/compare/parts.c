/* Blames parts. A part's value is its share of its side's metric times the row's value for that
 * side, so that a difference in the machine's speed cancels out. */
#include "tool/compare/parts.h"

#include <math.h>

static const double least_share_of_largest = 0.25;
enum { MOST_BLAMED = 5 };

static double part_of(const struct metric *metric, const char *name, double whole)
{
    double part = json_number_value(json_object_get(metric->parts, name));

    return metric->summary.median == 0 ? 0 : part / metric->summary.median * whole;
}

/* Remarks on each level of instrument `id` that changed for this part, such as a kernel's
 * registers. */
static void remark_on_levels(struct change *change, const struct case_sides *sides, const char *id,
                             const char *name)
{
    for (size_t i = 0; i < sides->after->metric_count; i++) {
        const struct metric *after = &sides->after->metrics[i];
        const struct metric *before = tr_result_metric(sides->before, id, after->name);
        double a = before ? tr_json_number(before->parts, name) : NAN;
        double b = tr_json_number(after->parts, name);

        if (after->kind == KIND_LEVEL && !after->single && tr_same(after->instrument, id) &&
            fabs(b - a) > 0)
            tr_remark(change, "%s of %s went from %g to %g", after->name, name, a, b);
    }
}

/* A metric whose value is 0 needs no parts, since they would all be 0. */
static bool has_its_parts(const struct metric *metric)
{
    return metric->parts || metric->summary.median == 0;
}

void tr_blame_parts(struct change *change, const struct case_sides *sides,
                    const struct metric *before, const struct metric *after)
{
    if (!tr_has_moved(change) || !has_its_parts(before) || !has_its_parts(after))
        return;

    json_auto_t *names = json_object();
    json_t *unused;
    double sign = change->new_value > change->old_value ? 1 : -1, least = 0;
    const char *name;

    json_object_update(names, before->parts);
    json_object_update(names, after->parts);
    while (change->functions.count < MOST_BLAMED) {
        const char *largest = NULL;
        double most = least;

        json_object_foreach(names, name, unused) {
            double size = sign * (part_of(after, name, change->new_value) -
                                  part_of(before, name, change->old_value));

            largest = size > most ? name : largest;
            most = fmax(most, size);
        }
        if (!largest)
            break;

        struct function *function = tr_functions_add(&change->functions, largest);

        function->old_value = part_of(before, largest, change->old_value);
        function->new_value = part_of(after, largest, change->new_value);
        least = fmax(least, least_share_of_largest * most);
        remark_on_levels(change, sides, after->instrument, function->name);
        json_object_del(names, function->name);
    }
    change->functions.in_row_unit = change->functions.count > 0;
}
