/* Prints a comparison: the verdict first, then the rows from the worst, then what it rests on. */
#include "tool/report/formats.h"

#include "base/index.h"
#include "base/memory.h"
#include "base/unicode.h"
#include "main/table.h"
#include "main/units.h"
#include "tool/report/headline.h"

#include <string.h>

static enum tone tone_of(const struct change *change)
{
    if (change->fails)
        return RED;
    if (change->verdict == VERDICT_IMPROVED)
        return GREEN;
    return change->verdict <= VERDICT_REMOVED || change->output_changed ? YELLOW : PLAIN;
}

/* A long name would push every figure to the right, so it gets a line to itself. */
static void add_function(struct grid *grid, const struct change *change,
                         const struct function *function)
{
    enum { LONGEST_NAME = 36 };
    struct shown_function shown = tr_show_function(change, function);
    bool apart = strlen(function->name) > LONGEST_NAME;
    TR_AUTOFREE char *place = tr_function_place(function);

    if (apart) {
        tr_grid_row(grid);
        tr_grid_cell(grid, SPILL, PLAIN, "  %s", function->name);
    }
    tr_grid_row(grid);
    tr_grid_cell(grid, LEFT, PLAIN, "%s%s", apart ? "" : "  ", apart ? "" : function->name);
    tr_grid_cell(grid, LEFT, PLAIN, "%s", "");
    tr_grid_cell(grid, LEFT, PLAIN, "%s", "");
    tr_grid_cell(grid, RIGHT, PLAIN, "%s", shown.before.text);
    tr_grid_cell(grid, RIGHT, PLAIN, "%s", shown.after.text);
    tr_grid_cell(grid, RIGHT, PLAIN, "%s", shown.change.text);
    tr_grid_cell(grid, SPILL, DIM, "%s", place);
}

static void add_change(struct grid *grid, const struct change *row, bool with_metric)
{
    const struct change shown = tr_without_noise(row), *change = &shown;
    struct shown_ratio ratio = tr_show_ratio(change->ratio);
    TR_AUTOFREE char *doubt = tr_describe_doubt(row, true);
    TR_AUTOFREE char *throughput = tr_describe_throughput(change);
    TR_AUTOFREE char *label = tr_abridged(change->label);

    tr_grid_row(grid);
    tr_grid_cell(grid, LEFT, PLAIN, "%s", change->name);
    tr_grid_cell(grid, LEFT, PLAIN, "%s", label);
    tr_grid_cell(grid, LEFT, PLAIN, "%s", with_metric && change->unit ? change->metric : "");
    tr_grid_cell(grid, RIGHT, PLAIN, "%s", tr_show_value(change->old_value, change->unit).text);
    tr_grid_cell(grid, RIGHT, PLAIN, "%s", tr_show_value(change->new_value, change->unit).text);
    tr_grid_cell(grid, RIGHT, BOLD, "%s", ratio.estimate.text);
    tr_grid_cell(grid, RIGHT, DIM, "%s", ratio.bounds.text);
    tr_grid_cell(grid, RIGHT, PLAIN, "%s", throughput);
    tr_grid_cell(grid, RIGHT, DIM, "%s", tr_show_percent(change->threshold).text);
    tr_grid_cell(grid, LEFT, tone_of(change), "%s%s%s%s%s%s", tr_verdict_names[change->verdict],
                 *doubt ? ", " : "", doubt, change->output_changed ? ", output changed" : "",
                 change->same_code ? ", same code" : "", change->advisory ? " (not gating)" : "");
    for (size_t i = 0; i < change->functions.count; i++)
        add_function(grid, change, &change->functions.items[i]);
}

/* A case's metrics often have the same note, which is then printed once. */
static void print_notes(FILE *stream, const struct change **ranked, size_t count)
{
    TR_AUTO(strings) lines = {0};
    TR_AUTO(index) seen = {0};

    for (size_t i = 0; i < count; i++) {
        if (!ranked[i]->note)
            continue;

        TR_AUTOFREE char *name = tr_printable(ranked[i]->name);
        TR_AUTOFREE char *line = tr_format("%s: %s", name, ranked[i]->note);

        if (tr_index_find(&seen, line) == TR_ABSENT) {
            tr_print_toned(stream, PLAIN, "%s%s\n", lines.count ? "" : "\n", line);
            tr_strings_add(&lines, line);
            tr_index_add(&seen, lines.items[lines.count - 1], i);
        }
    }
}

static bool is_news(const struct change *change)
{
    return change->verdict != VERDICT_UNCHANGED || change->output_changed || change->input_changed;
}

static void print_rows(FILE *stream, const struct comparison *comparison, bool all)
{
    static const char *const titles[] = {"case",      "label",  "metric",   "old",
                                         "new",       "change", "interval", "throughput",
                                         "threshold", "verdict"};
    TR_AUTOFREE const struct change **ranked = tr_comparison_ranked(comparison);
    struct grid grid = {0};
    bool with_metric = false;
    size_t shown = 0;

    for (size_t i = 0; i < comparison->change_count; i++)
        with_metric |= !tr_same(ranked[i]->metric, "wall.time");
    tr_grid_row(&grid);
    for (size_t i = 0; i < TR_COUNT(titles); i++)
        tr_grid_cell(&grid, i >= 3 && i <= 8 ? RIGHT : LEFT, BOLD, "%s", titles[i]);
    for (size_t i = 0; i < comparison->change_count; i++) {
        if (all || is_news(ranked[i])) {
            add_change(&grid, ranked[i], with_metric);
            shown++;
        }
    }
    if (comparison->change_count)
        fputc('\n', stream);
    tr_grid_print(&grid, stream);
    if (shown < comparison->change_count)
        tr_print_toned(stream, DIM, "%zu unchanged; --all lists %s.\n",
                       comparison->change_count - shown,
                       comparison->change_count - shown > 1 ? "them" : "it");
    print_notes(stream, ranked, comparison->change_count);
}

static void print_families(FILE *stream, const struct comparison *comparison, bool all)
{
    static const char *const titles[] = {"family", "cases", "geometric mean", "interval"};
    size_t count;
    TR_AUTOFREE struct mean *means =
        (all ? tr_family_means : tr_moved_families)(comparison, &count);
    struct grid grid = {0};

    tr_grid_row(&grid);
    for (size_t i = 0; i < TR_COUNT(titles); i++)
        tr_grid_cell(&grid, i ? RIGHT : LEFT, BOLD, "%s", titles[i]);
    for (size_t i = 0; i < count; i++) {
        struct shown_ratio ratio = tr_show_ratio(means[i].ratio);
        TR_AUTOFREE char *cases = tr_describe_coverage(&means[i]);

        tr_grid_row(&grid);
        tr_grid_cell(&grid, LEFT, PLAIN, "%s", means[i].family);
        tr_grid_cell(&grid, RIGHT, PLAIN, "%s", cases);
        tr_grid_cell(&grid, RIGHT, BOLD, "%s", ratio.estimate.text);
        tr_grid_cell(&grid, RIGHT, DIM, "%s", ratio.bounds.text);
    }
    if (count)
        fputc('\n', stream);
    tr_grid_print(&grid, stream);
}

static void print_basis(FILE *stream, const struct comparison *comparison)
{
    tr_print_toned(stream, DIM,
                   "\n%s against %s, %s. All intervals hold together at %s confidence.\n",
                   comparison->new_side.label, comparison->old_side.label, comparison->method,
                   tr_show_percent(comparison->confidence).text);
    for (size_t i = 0; i < json_array_size(comparison->differences); i++) {
        TR_AUTOFREE char *difference =
            tr_describe_difference(json_array_get(comparison->differences, i));
        TR_AUTOFREE char *shown = tr_printable(difference);

        tr_print_toned(stream, YELLOW, "The sides differ in %s.\n", shown);
    }
    for (size_t i = 0; i < comparison->notes.count; i++)
        tr_print_toned(stream, PLAIN, "%s\n", comparison->notes.items[i]);
    for (size_t i = 0; i < comparison->missing.count; i++)
        tr_print_toned(stream, RED, "Missing evidence: %s\n", comparison->missing.items[i]);
}

void tr_write_comparison_terminal(FILE *stream, const struct comparison *comparison, bool all)
{
    TR_AUTOFREE char *headline = tr_comparison_headline(comparison), *safe = tr_printable(headline);
    enum tone tone = tr_same(tr_comparison_standing(comparison), "Passed") ? GREEN : YELLOW;

    tr_print_toned(stream, tr_comparison_outcome(comparison) == OUTCOME_PASSED ? tone : RED, "%s\n",
                   safe);
    for (size_t i = 0; i < comparison->warnings.count; i++) {
        TR_AUTOFREE char *warning = tr_printable(comparison->warnings.items[i]);

        tr_print_toned(stream, YELLOW, "Warning: %s.\n", warning);
    }
    print_rows(stream, comparison, all);
    print_families(stream, comparison, all);
    print_basis(stream, comparison);
}
