/* Prints what a history found, the worst first. */
#include "tool/report/formats.h"

#include "base/memory.h"
#include "base/unicode.h"
#include "main/table.h"
#include "tool/report/history_words.h"

/* One line, whatever users' text is in it. Frees the text. */
static void print_line(FILE *stream, enum tone tone, char *text)
{
    TR_AUTOFREE char *line = tr_printable(text);

    tr_print_toned(stream, tone, "%s\n", line);
    free(text);
}

static void print_shift(FILE *stream, const struct history *history,
                        const struct history_case *entry, const struct shift *shift)
{
    int harm = shift->kind == SHIFT_LAST_RUN ? 0 : tr_harm_of(entry, shift);
    TR_AUTOFREE char *text = tr_describe_shift(history, entry, shift);
    TR_AUTO(strings) lines = {0};
    TR_AUTOFREE char *command = tr_explain_shift(history, entry, shift, &lines);

    print_line(stream, harm > 0 ? RED : harm < 0 ? GREEN : YELLOW, tr_format("  %s", text));
    for (size_t i = 0; i < lines.count; i++)
        print_line(stream, DIM, tr_format("    %s", lines.items[i]));
    if (command)
        print_line(stream, PLAIN, tr_format("    %s", command));
}

static void print_case(FILE *stream, const struct history *history,
                       const struct history_case *entry)
{
    bool fails = tr_fails_now(history, entry);
    bool gone = fails || (entry->value_count && tr_why_gone(history, entry));

    if (!gone && !entry->shift_count)
        return;

    TR_AUTOFREE char *label = tr_abridged(entry->label);

    fputc('\n', stream);
    print_line(stream, BOLD, tr_format("%s%s%s", entry->name, *label ? "  " : "", label));
    for (size_t i = 0; i < entry->shift_count; i++)
        print_shift(stream, history, entry, &entry->shifts[i]);
    if (gone) {
        TR_AUTOFREE char *text = tr_describe_gone(history, entry);

        print_line(stream, fails ? RED : YELLOW, tr_format("  %s", text));
    }
}

void tr_write_history_terminal(FILE *stream, const void *data)
{
    const struct history *history = data;
    TR_AUTOFREE const struct history_case **ranked = tr_history_ranked(history);

    print_line(stream, BOLD, tr_history_headline(history));
    print_line(stream, DIM,
               tr_format("%s from %s to %s, %s", history->metric ? history->metric : "Time",
                         history->runs[0].label, history->runs[history->run_count - 1].label,
                         tr_order_names[history->order]));
    if (history->doubtful)
        print_line(stream, YELLOW, tr_describe_doubtful_order(history));
    for (size_t i = 0; i < history->run_count; i++)
        if (!history->runs[i].complete)
            print_line(stream, YELLOW, tr_format("Did not finish: %s", history->runs[i].path));
    for (size_t i = 0; i < history->case_count; i++)
        print_case(stream, history, ranked[i]);
}
