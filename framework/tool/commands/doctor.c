/* `tare doctor`: what can be measured here, why the rest can't, and the cure. */
#include "base/memory.h"
#include "base/unicode.h"
#include "counters/system.h"
#include "tool/commands/commands.h"
#include "worker/catalog.h"

#include <string.h>

enum { WIDTH = 100 };

struct doctor_options {
    const char *events;
    struct strings plugins;
    double seconds;
};

static const struct flag flags[] = {
    {"events", "LIST|@FILE", tr_flag_text, offsetof(struct doctor_options, events),
     "try these events (default: all that have names)"},
    {"plugin", "FILE.so", tr_flag_each, offsetof(struct doctor_options, plugins),
     "try this plugin's instruments too"},
    {"time", "SECONDS", tr_flag_seconds, offsetof(struct doctor_options, seconds),
     "how long to watch for noise (default: 1)"},
    {0},
};

static void print_reason(const char *reason)
{
    TR_AUTOFREE char *safe = tr_printable_lines(reason);
    TR_AUTO(strings) lines = {0};

    tr_strings_split(&lines, safe, "\n");
    for (size_t i = 0; i < lines.count; i++)
        printf("%s%s\n", i ? "      " : "    because ", lines.items[i]);
}

/* Lists the metrics from `first` on that have the same reason as it, or like it none. */
static void print_alike(struct tare_metric *metrics, size_t first, size_t count)
{
    const char *reason = metrics[first].unavailable;
    int column = printf("  %s:", reason ? "unavailable" : "works");

    for (size_t i = first; i < count; i++) {
        if (!metrics[i].name || !tr_same(metrics[i].unavailable, reason))
            continue;

        TR_AUTOFREE char *name = tr_printable(metrics[i].name);

        column += printf("%s", i > first ? "," : "");
        if (column + strlen(name) + 2 > WIDTH)
            column = printf("\n     ") - 1;
        column += printf(" %s", name);
        metrics[i].name = NULL;
    }
    putchar('\n');
    if (reason)
        print_reason(reason);
}

static void print_metrics(const struct tare_instrument *instrument, void *self)
{
    const struct tare_metric *metric;
    TR_AUTOFREE struct tare_metric *metrics = NULL;
    size_t count = 0;

    while ((metric = instrument->get_metric(self, count)))
        *TR_PUSH(metrics, count) = *metric;
    for (int missing = 0; missing <= 1; missing++)
        for (size_t i = 0; i < count; i++)
            if (metrics[i].name && (missing || !metrics[i].unavailable))
                print_alike(metrics, i, count);
}

static void examine(const struct tare_instrument *instrument, const char *events)
{
    struct tare_instrument_options options = {sizeof options, events, TARE_PROCESS,
                                              .role = TARE_SUPERVISOR};
    void *self = instrument->context;
    const char *reason = instrument->open ? instrument->open(&self, &options) : NULL;

    printf("%s\n", instrument->id);
    if (reason) {
        puts("  unavailable");
        print_reason(reason);
    } else {
        print_metrics(instrument, self);
    }
    if (instrument->close)
        instrument->close(self);
}

static char *all_events(void)
{
    struct text list = {0};

    for (const struct event *event = tr_events; event->name; event++)
        tr_text_add_item(&list, ",", "%s", event->name);
    return tr_text_take(&list);
}

static int diagnose(void *given, const struct command_line *line)
{
    const struct doctor_options *options = given;

    if (line->words.count || line->rest.count)
        return TR_REPORT_ERROR(EXIT_USAGE, "doctor takes only flags: --help lists them");

    struct error error;
    TR_AUTOFREE char *events =
        options->events ? tr_choose_events(options->events, NULL, &error) : all_events();

    if (!events)
        return TR_REPORT_ERROR(EXIT_USAGE, "--events: %s", error.text);

    struct catalog catalog;
    bool loaded = tr_catalog_init(&catalog, tr_builtin_instruments, &error);

    for (size_t i = 0; loaded && i < options->plugins.count; i++)
        loaded = tr_catalog_load(&catalog, options->plugins.items[i], &error);
    for (size_t i = 0; loaded && i < catalog.count; i++)
        examine(&catalog.items[i].instrument, events);
    tr_catalog_free(&catalog);
    if (!loaded)
        return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    fflush(stdout);
    tr_doctor_noise(options->seconds);
    return EXIT_PASSED;
}

int tr_doctor_command(int argc, char **argv)
{
    struct doctor_options options = {.seconds = 1};
    const struct flag_group groups[] = {{"Flags", flags, &options}, {0}};
    const struct command_spec spec = {
        "Usage: tare doctor [FLAGS]\n\n"
        "Shows which instruments and events work here, and how noisy the machine is.\n",
        "",
        groups,
        diagnose,
        false,
        NULL};
    int code = tr_run_command(&spec, &options, argc, argv);

    tr_strings_free(&options.plugins);
    return code;
}
