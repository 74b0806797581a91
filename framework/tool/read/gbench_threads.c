/* Google Benchmark has changed what its figures for several threads mean. Before 1.9.0 it divided
 * times that the threads share by their number. Its rates were one thread's until 1.9.5, except
 * where they came from such a divided time. */
#include "tool/read/gbench.h"

#include <math.h>
#include <string.h>

enum { WHOLE_TIMES = 10900, WHOLE_RATES = 10905 };

/* As 10905 for "v1.9.5". Releases before 1.8.4 don't say, and a build that doesn't know says 0.0.0.
 */
static double release_of(const json_t *context)
{
    const char *text = tr_json_text(context, "library_version");
    double release = 0;
    char *end;

    if (!text)
        return tr_json_text(context, "exported_by") ? INFINITY : 0;
    text += *text == 'v';
    for (int part = 0; part < 3; part++, text = end + (*end == '.'))
        release = 100 * release + (double)strtoul(text, &end, 10);
    return release > 0 ? release : INFINITY;
}

static void multiply(json_t *values, const char *key, double factor)
{
    tr_json_put_number(values, key, factor * tr_json_number(values, key));
}

void tr_gbench_convert_threads(struct gbench_row *row, const json_t *context)
{
    const char *named = strstr(row->name, "/threads:");
    double threads = row->threads ? (double)row->threads
                     : named      ? (double)strtoul(named + strlen("/threads:"), NULL, 10)
                                  : 1;
    double release = release_of(context);
    bool whole_process = strstr(row->name, "/process_time");
    bool divided = release < WHOLE_TIMES;
    bool rate_from_shared =
        whole_process || strstr(row->name, "/real_time") || strstr(row->name, "/manual_time");

    if (threads < 2)
        return;
    if (divided)
        multiply(row->values, "real_time", threads);
    if (divided && whole_process)
        multiply(row->values, "cpu_time", threads);
    if (release < WHOLE_RATES && !(divided && rate_from_shared)) {
        multiply(row->values, "bytes_per_second", threads);
        multiply(row->values, "items_per_second", threads);
    }
}
