/* Prints a run: the table of times, the counters, the fits, and what went wrong. */
#include "main/print_results.h"

#include "base/index.h"
#include "base/memory.h"
#include "base/unicode.h"
#include "main/table.h"
#include "main/units.h"
#include "results/amortise.h"

#include <math.h>

enum { COUNTERS_PER_TABLE = 6 };

/* The first table has a clock's time, and what is made of it. */
static bool is_from_clock(const struct result *result, const struct metric *metric)
{
    const struct metric *time = tr_result_time(result);

    return metric->clock || metric->estimated || metric == tr_result_other_time(result) ||
           (time && metric->kind == KIND_RATE && tr_same(metric->instrument, time->instrument));
}

static void add_figures(struct text *text, const struct result *result, bool rates)
{
    for (size_t i = 0; i < result->metric_count; i++) {
        const struct metric *metric = &result->metrics[i];
        bool user = tr_same(metric->instrument, "user");
        struct label value = tr_show_value(metric->summary.median, metric->unit);

        if (*value.text && (user || is_from_clock(result, metric)) &&
            rates == (metric->kind == KIND_RATE) && (rates || user))
            tr_text_add_item(text, "  ", "%s%s%s", rates ? "" : metric->name, rates ? "" : " ",
                             value.text);
    }
}

static void add_relation(struct text *text, const struct result *result)
{
    if (isfinite(result->speedup.estimate)) {
        tr_text_addf(text, "%.2fx", result->speedup.estimate);
        if (isfinite(result->speedup.low) && result->speedup.high < 1e4)
            tr_text_addf(text, " [%.2f, %.2f]", result->speedup.low, result->speedup.high);
    }
    if (isfinite(result->scaling))
        tr_text_add_item(text, ", ", "%.2fx on %zu", result->scaling, result->threads);
}

/* Estimates, where the case has no counted cycles. */
static void add_cycles(struct text *text, const struct result *result)
{
    static const char *const forms[][2] = {
        {"wall.cycles", ""}, {"wall.cycles-per-byte", "/B"}, {"wall.cycles-per-item", "/item"}};

    if (tr_result_measured(result, "perf.cycles") || tr_result_measured(result, "kperf.cycles"))
        return;
    for (size_t i = 0; i < TR_COUNT(forms); i++) {
        const struct metric *metric = tr_result_measured(result, forms[i][0]);

        if (metric)
            tr_text_add_item(text, "  ", "%s%s", tr_show_value(metric->summary.median, "").text,
                             forms[i][1]);
    }
}

static void add_text_cell(struct grid *grid, enum alignment alignment, enum tone tone,
                          struct text *text)
{
    tr_grid_cell(grid, alignment, tone, "%s", text->length ? text->data : "");
    tr_text_free(text);
}

static void add_interval(struct grid *grid, const struct summary *time)
{
    TR_AUTOFREE char *range = tr_show_range(time->ci_low, ", ", time->ci_high, "ns");

    if (isfinite(time->ci_low))
        tr_grid_cell(grid, RIGHT, DIM, "[%s]", range);
    else
        tr_grid_cell(grid, RIGHT, DIM, "%s", "");
}

static void add_case(struct grid *grid, const struct result *result)
{
    const struct metric *time = tr_result_time(result), *other = tr_result_other_time(result);
    TR_AUTOFREE char *label = tr_abridged(result->label);
    struct text text = {0};

    tr_grid_row(grid);
    tr_grid_cell(grid, LEFT, PLAIN, "%s", result->name);
    tr_grid_cell(grid, LEFT, PLAIN, "%s", label);
    if (result->status != STATUS_OK) {
        const char *reason = result->status == STATUS_SKIPPED ? result->reason : NULL;

        tr_grid_cell(grid, SPILL, reason ? DIM : RED, "%s%s%s", tr_status_names[result->status],
                     reason ? ": " : "", reason ? reason : "");
        return;
    }
    if (!time) {
        tr_grid_cell(grid, SPILL, PLAIN, "%s",
                     result->metric_count ? "not measured"
                     : result->baseline && result->output && !result->warning_count
                         ? "ok, and agrees with its baseline"
                         : "ok");
        return;
    }

    bool is_wall = tr_same(time->instrument, "wall");

    tr_grid_cell(grid, RIGHT, BOLD, "%s%s%s", is_wall ? "" : time->instrument, is_wall ? "" : " ",
                 tr_show_value(time->summary.median, "ns").text);
    add_interval(grid, &time->summary);
    tr_grid_cell(grid, RIGHT, BOLD, "%s", tr_show_value(time->amortised, "ns").text);
    add_cycles(&text, result);
    add_text_cell(grid, LEFT, PLAIN, &text);
    add_figures(&text, result, true);
    add_text_cell(grid, RIGHT, PLAIN, &text);
    add_relation(&text, result);
    add_text_cell(grid, LEFT, PLAIN, &text);
    if (other)
        tr_text_addf(&text, "%s %s", other->instrument,
                     tr_show_value(tr_metric_cost(other), "ns").text);
    add_figures(&text, result, false);
    add_text_cell(grid, LEFT, PLAIN, &text);
    for (size_t i = 0; i < result->warning_count; i++)
        tr_text_addf(&text, "%s%s", i ? ", " : "", result->warnings[i].id);
    add_text_cell(grid, LEFT, YELLOW, &text);
}

static void print_times(FILE *stream, const struct results *results)
{
    static const char *const titles[] = {"case",      "label",       "time",       "95% interval",
                                         "amortised", "est. cycles", "throughput", "speed-up",
                                         "counters",  "warnings"};
    struct grid grid = {0};

    tr_grid_row(&grid);
    for (size_t i = 0; i < TR_COUNT(titles); i++)
        tr_grid_cell(&grid, (i >= 2 && i <= 4) || i == 6 ? RIGHT : LEFT, BOLD, "%s", titles[i]);
    for (size_t i = 0; i < results->case_count; i++)
        add_case(&grid, &results->cases[i]);
    tr_grid_print(&grid, stream);
}

static void print_counter_table(FILE *stream, const struct results *results, const char *id,
                                char *const *names, size_t count)
{
    struct grid grid = {0};
    bool any_scaled = false;

    tr_grid_row(&grid);
    tr_grid_cell(&grid, LEFT, BOLD, "%s", id);
    for (size_t i = 0; i < count; i++)
        tr_grid_cell(&grid, RIGHT, BOLD, "%s", names[i]);
    for (size_t row = 0; row < results->case_count; row++) {
        if (!results->cases[row].metric_count)
            continue;
        tr_grid_row(&grid);
        tr_grid_cell(&grid, LEFT, PLAIN, "%s", results->cases[row].name);
        for (size_t i = 0; i < count; i++) {
            const struct metric *metric = tr_result_metric(&results->cases[row], id, names[i]);
            bool scaled = metric && metric->time_running < metric->time_enabled;

            if (metric && isfinite(metric->amortised))
                tr_grid_cell(&grid, RIGHT, PLAIN, "%s%s (amortised %s)", scaled ? "~" : "",
                             tr_show_value(metric->summary.median, metric->unit).text,
                             tr_show_value(metric->amortised, metric->unit).text);
            else if (metric && isfinite(metric->summary.median))
                tr_grid_cell(&grid, RIGHT, PLAIN, "%s%s", scaled ? "~" : "",
                             tr_show_value(metric->summary.median, metric->unit).text);
            else if (metric && metric->below > 0)
                tr_grid_cell(&grid, RIGHT, DIM, "<%s",
                             tr_show_value(metric->below, metric->unit).text);
            else
                tr_grid_cell(&grid, RIGHT, DIM, "-");
            any_scaled |= scaled;
        }
    }
    fputc('\n', stream);
    tr_grid_print(&grid, stream);
    if (any_scaled)
        fputs("~ scaled: the counter ran for only part of the time\n", stream);
}

static void print_counters(FILE *stream, const struct results *results, const char *id)
{
    TR_AUTO(strings) names = {0}, reasons = {0};

    for (size_t i = 0; i < results->case_count; i++) {
        for (size_t j = 0; j < results->cases[i].metric_count; j++) {
            const struct metric *metric = &results->cases[i].metrics[j];

            if (tr_same(metric->instrument, id) && !is_from_clock(&results->cases[i], metric) &&
                (isfinite(metric->summary.median) || metric->single))
                tr_strings_add_once(&names, metric->name);
            if (tr_same(metric->instrument, id) && metric->single && metric->below == 0)
                tr_strings_add_once(&reasons, metric->reason);
        }
    }
    for (size_t at = 0; at < names.count; at += COUNTERS_PER_TABLE)
        print_counter_table(stream, results, id, names.items + at,
                            names.count - at < COUNTERS_PER_TABLE ? names.count - at
                                                                  : COUNTERS_PER_TABLE);
    for (size_t i = 0; i < reasons.count; i++)
        tr_print_toned(stream, DIM, "- not measured: %s\n", reasons.items[i]);
}

static void print_parts(FILE *stream, const struct result *result, const struct metric *metric)
{
    struct grid grid = {0};
    const char *name;
    json_t *value;

    if (!json_object_size(metric->parts))
        return;
    /* Such an instrument's parts are functions, too many for a table. */
    for (size_t i = 0; i < result->metric_count; i++)
        if (result->metrics[i].single && tr_same(result->metrics[i].instrument, metric->instrument))
            return;
    tr_grid_row(&grid);
    tr_grid_cell(&grid, LEFT, BOLD, "%s", result->name);
    tr_grid_cell(&grid, RIGHT, BOLD, "%s.%s", metric->instrument, metric->name);
    json_object_foreach(metric->parts, name, value) {
        tr_grid_row(&grid);
        tr_grid_cell(&grid, LEFT, PLAIN, "  %s", name);
        tr_grid_cell(&grid, RIGHT, PLAIN, "%s",
                     tr_show_value(json_number_value(value), metric->unit).text);
    }
    fputc('\n', stream);
    tr_grid_print(&grid, stream);
}

static void print_fits(FILE *stream, const struct results *results)
{
    struct grid grid = {0};

    tr_grid_row(&grid);
    tr_grid_cell(&grid, LEFT, BOLD, "sweep");
    tr_grid_cell(&grid, LEFT, BOLD, "growth");
    tr_grid_cell(&grid, RIGHT, BOLD, "coefficient");
    tr_grid_cell(&grid, RIGHT, BOLD, "constant");
    tr_grid_cell(&grid, RIGHT, BOLD, "error");
    for (size_t i = 0; i < results->fit_count; i++) {
        const struct fit *fit = &results->fits[i];

        tr_grid_row(&grid);
        tr_grid_cell(&grid, LEFT, PLAIN, "%s", fit->name);
        tr_grid_cell(&grid, LEFT, PLAIN, "O(%s)", fit->complexity);
        tr_grid_cell(&grid, RIGHT, PLAIN, "%s", tr_show_value(fit->coefficient, "ns").text);
        tr_grid_cell(&grid, RIGHT, PLAIN, "%s",
                     tr_show_value(fit->constant > 0 ? fit->constant : NAN, "ns").text);
        tr_grid_cell(&grid, RIGHT, PLAIN, "%s", tr_show_percent(fit->error).text);
    }
    if (results->fit_count)
        fputc('\n', stream);
    tr_grid_print(&grid, stream);
}

static void print_functions(FILE *stream, const struct result *result)
{
    if (result->functions.count) {
        TR_AUTOFREE char *name = tr_printable(result->name);

        tr_print_toned(stream, BOLD, "\n%s\n", name);
    }
    for (size_t i = 0; i < result->functions.count; i++) {
        const struct function *function = &result->functions.items[i];
        TR_AUTOFREE char *place = tr_function_place(function);
        TR_AUTOFREE char *safe_name = tr_printable(function->name);
        TR_AUTOFREE char *safe_place = tr_printable(place);

        fprintf(stream, "  %5.1f%%  %s", 100 * function->share, safe_name);
        tr_print_toned(stream, DIM, "%s%s\n", *place ? "  " : "", safe_place);
    }
}

/* The table names the warnings of each case, so each kind is explained once, by its first. */
static void print_warnings(FILE *stream, const struct results *results)
{
    TR_AUTO(index) explained = {0};
    size_t kinds = 0;

    for (size_t i = 0; i < results->case_count; i++) {
        for (size_t j = 0; j < results->cases[i].warning_count; j++) {
            const struct warning *warning = &results->cases[i].warnings[j];
            TR_AUTOFREE char *name = tr_printable(results->cases[i].name);

            if (tr_index_add(&explained, warning->id, i) == TR_ABSENT) {
                tr_print_toned(stream, YELLOW, "%s%s", kinds++ ? "" : "\n", warning->id);
                tr_print_toned(stream, PLAIN, " (%s): %s\n  %s\n", name, warning->message,
                               warning->cure);
            } else if (warning->has_figures) {
                tr_print_toned(stream, YELLOW, "%s", warning->id);
                tr_print_toned(stream, PLAIN, " (%s): %s\n", name, warning->message);
            }
        }
    }
}

static void print_failures(FILE *stream, const struct results *results)
{
    size_t failures = 0;

    for (size_t i = 0; i < results->case_count; i++) {
        const struct result *result = &results->cases[i];

        if (result->status <= STATUS_SKIPPED)
            continue;

        TR_AUTOFREE char *name = tr_printable(result->name);

        tr_print_toned(stream, RED, "%s%s %s", failures++ ? "" : "\n", name,
                       result->status == STATUS_TIMEOUT ? "timed out"
                                                        : tr_status_names[result->status]);
        if (result->file)
            tr_print_toned(stream, PLAIN, " (%s:%zu)", result->file, result->line);
        tr_print_toned(stream, PLAIN, ": %s\n", result->reason);
    }
}

void tr_print_results(FILE *stream, const struct results *results)
{
    print_times(stream, results);
    for (size_t i = 0; i < results->instrument_count; i++)
        print_counters(stream, results, results->instruments[i].id);
    for (size_t i = 0; i < results->case_count; i++)
        for (size_t j = 0; j < results->cases[i].metric_count; j++)
            print_parts(stream, &results->cases[i], &results->cases[i].metrics[j]);
    print_fits(stream, results);
    for (size_t i = 0; i < results->case_count; i++)
        print_functions(stream, &results->cases[i]);
    print_warnings(stream, results);
    print_failures(stream, results);
}
