/* Dynamic programming over the series, with its own values as the levels to choose from. */
#include "stats/partition.h"

#include "base/memory.h"

#include <math.h>

double tr_loss(struct loss loss, double distance)
{
    return distance * distance < loss.cap ? distance * distance : loss.cap;
}

/* The cheapest way to explain the values so far that ends at some level. */
struct ending {
    double cost, level;
    size_t start;
};

/* Summed about the chosen level, so that equal values give exactly that value. */
static double refine(const double *values, struct level_segment segment, struct loss loss)
{
    double sum = 0, kept = 0;

    for (size_t i = segment.start; i < segment.end; i++) {
        if (tr_loss(loss, values[i] - segment.level) < loss.cap) {
            sum += values[i] - segment.level;
            kept++;
        }
    }
    return segment.level + sum / fmax(kept, 1);
}

struct level_segment *tr_partition(const double *values, size_t count, struct loss loss,
                                   size_t *segment_count)
{
    TR_AUTOFREE struct ending *at_level = tr_alloc(count, sizeof *at_level);
    TR_AUTOFREE struct ending *best = tr_alloc(count, sizeof *best);

    for (size_t i = 0; i < count; i++) {
        double after_step = i ? best[i - 1].cost + loss.penalty : 0;

        for (size_t j = 0; j < count; j++) {
            if (i == 0 || after_step < at_level[j].cost)
                at_level[j] = (struct ending){after_step, values[j], i};
            at_level[j].cost += tr_loss(loss, values[i] - values[j]);
            best[i] = j == 0 || at_level[j].cost < best[i].cost ? at_level[j] : best[i];
        }
    }
    *segment_count = 0;
    for (size_t end = count; end > 0; end = best[end - 1].start)
        ++*segment_count;

    struct level_segment *segments = tr_alloc(*segment_count, sizeof *segments);

    for (size_t end = count, at = *segment_count; at-- > 0; end = best[end - 1].start) {
        segments[at] = (struct level_segment){best[end - 1].start, end, best[end - 1].level};
        segments[at].level = refine(values, segments[at], loss);
    }
    return segments;
}
