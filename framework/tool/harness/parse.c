/* Compiles and applies the patterns of --parse. */
#include "tool/harness/parse.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

/* POSIX takes these of Perl's as something else, without a word. */
static bool check_dialect(const char *text, struct error *error)
{
    if (strstr(text, "\\d"))
        return TR_FAIL(error, "a POSIX pattern has no \\d: write [0-9]");
    if (strstr(text, "*?") || strstr(text, "+?") || strstr(text, "(?"))
        return TR_FAIL(error, "a POSIX pattern has no *?, +? or (?");
    return true;
}

bool tr_pattern_open(struct pattern *pattern, const char *given, struct error *error)
{
    size_t length =
        strspn(given, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    const char *rest = given + length;
    char cause[200];

    pattern->better = tr_starts_with(rest, ":lower=")    ? TARE_LOWER
                      : tr_starts_with(rest, ":higher=") ? TARE_HIGHER
                                                         : TARE_NEITHER;
    if (!length || (!pattern->better && *rest != '='))
        return TR_FAIL(error, "'%s' is not NAME=REGEX, NAME:lower=REGEX or NAME:higher=REGEX",
                       given);
    pattern->text = strchr(rest, '=') + 1;
    if (!check_dialect(pattern->text, error))
        return false;

    int fault = regcomp(&pattern->compiled, pattern->text, REG_EXTENDED);

    if (fault) {
        regerror(fault, &pattern->compiled, cause, sizeof cause);
        return TR_FAIL(error, "'%s': %s", pattern->text, cause);
    }
    pattern->name = tr_copy_bytes(given, length);
    if (pattern->compiled.re_nsub)
        return true;
    tr_pattern_close(pattern);
    return TR_FAIL(error, "'%s' has no group\n  put the number in brackets: ([0-9.]+)",
                   pattern->text);
}

void tr_pattern_close(struct pattern *pattern)
{
    regfree(&pattern->compiled);
    free(pattern->name);
}

/* A line of progress ends in a carriage return. */
char *tr_pattern_find(const struct pattern *pattern, const char *text, size_t size)
{
    char *found = NULL;

    for (size_t start = size, end = size; !found && end > 0; end = start = start - (start > 0)) {
        while (start > 0 && !strchr("\r\n", text[start - 1]))
            start--;

        TR_AUTOFREE char *line = tr_copy_bytes(text + start, end - start);
        regmatch_t groups[2];

        if (regexec(&pattern->compiled, line, 2, groups, 0) == 0 && groups[1].rm_so >= 0)
            found =
                tr_copy_bytes(line + groups[1].rm_so, (size_t)(groups[1].rm_eo - groups[1].rm_so));
    }
    return found;
}
