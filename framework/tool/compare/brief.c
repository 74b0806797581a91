/* Decides when a case of identical builds has shown that nothing moved. */
#include "tool/compare/brief.h"

#include "base/memory.h"
#include "runner/count.h"
#include "tool/compare/identical.h"
#include "tool/compare/interim.h"

#include <math.h>

/* A brief test can only end a case as unchanged, so it adds nothing to the rate of false alarms. */
static const double brief_alpha = 0.1;

bool tr_may_be_brief(const struct paired *paired, const struct paired_case *the_case)
{
    return tr_runs_same_code(the_case) && !the_case->in_full && !paired->options->processes &&
           !the_case->output_change && !tr_counting_instrument(the_case->latest->program, NULL);
}

static bool seems_to_have_moved(const struct change *row)
{
    return tr_has_moved(row) ||
           (row->verdict == VERDICT_INCONCLUSIVE && (row->ratio.low > 1 || row->ratio.high < 1) &&
            fabs(row->ratio.estimate - 1) > row->threshold / 2);
}

bool tr_ends_briefly(const struct paired *paired, struct paired_case *the_case)
{
    if (!tr_may_be_brief(paired, the_case) || the_case->pairs < TR_FEWEST_PAIRS)
        return false;

    TR_AUTO(comparison) rows = tr_rows_so_far(paired, the_case, brief_alpha / paired->alpha);
    bool unchanged = true, suspect = false;

    for (const struct change *row = rows.changes; row < rows.changes + rows.change_count; row++) {
        the_case->in_full |= row->input_changed || row->output_changed;
        unchanged &= row->verdict == VERDICT_UNCHANGED || (row->advisory && !tr_has_moved(row));
        suspect |= seems_to_have_moved(row);
    }
    if (the_case->in_full)
        return false;
    if (unchanged) {
        the_case->share = brief_alpha / paired->alpha;
        return the_case->brief = true;
    }
    if (the_case->pairs % TR_FIRST_TEST)
        return false;
    /* In a large suite some cases seem to have moved by chance, so the first test is not enough to
     * have a case measured in full. */
    the_case->in_full = (suspect && the_case->pairs > TR_FIRST_TEST) || paired->options->time > 0 ||
                        tr_strings_has(&paired->rules->fail_on, "inconclusive");
    return false;
}
