/* Quotes a build's log. Its end alone may have only warnings, or jobs that ran on after the error.
 */
#include "tool/sides/log.h"

#include "base/memory.h"
#include "os/child.h"
#include "os/input.h"

#include <stdio.h>
#include <string.h>

enum { LOG_LIMIT = 256 << 20, ERROR_LINES = 4, LINE_BYTES = 300 };

/* As compilers, assemblers, linkers, meson and CMake word them. */
static bool is_error(const char *line)
{
    static const char *const marks[] = {": error",
                                        "fatal error",
                                        ": Error:",
                                        "undefined reference",
                                        "multiple definition",
                                        ": cannot find",
                                        "Undefined symbols",
                                        "ERROR:",
                                        "CMake Error"};

    for (size_t i = 0; i < TR_COUNT(marks); i++)
        if (strstr(line, marks[i]))
            return true;
    return false;
}

void tr_quote_log(struct error *error, const char *log)
{
    struct error end = {""};
    TR_AUTO(text) text = {0};
    char *rest = NULL, *line = NULL;

    tr_fail_with_log(&end, log);
    if (tr_read_bytes(log, LOG_LIMIT, &text, NULL))
        line = strtok_r(text.data, "\r\n", &rest);
    while (line && !is_error(line))
        line = strtok_r(NULL, "\r\n", &rest);
    if (line && !strstr(end.text, line)) {
        for (size_t i = 0; line && i < ERROR_LINES && !(i && strstr(end.text, line)); i++) {
            tr_error_set(error, "%s\n  | %.*s", error->text, LINE_BYTES, line);
            line = strtok_r(NULL, "\r\n", &rest);
        }
        tr_error_set(error, "%s\n  ...", error->text);
    }
    tr_error_set(error, "%s%s", error->text, end.text);
}

char *tr_log_progress(const char *log)
{
    static const char start[] = "\n  | [";
    struct error end = {""};
    char found[32] = "";

    tr_fail_with_log(&end, log);
    for (const char *at = end.text; (at = strstr(at, start));)
        sscanf(at += strlen(start), " %31[0-9/%]", found);
    return strpbrk(found, "/%") ? tr_copy(found) : NULL;
}
