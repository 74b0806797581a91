/* Escaping for Markdown, XML and CSV. */
#include "tool/report/escape.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/unicode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A cure, which is indented under its cause, goes beside it instead. */
static char *one_line(const char *text)
{
    TR_AUTO(text) joined = {0};

    text = text ? text : "";
    for (const char *cure; (cure = strstr(text, "\n  ")); text = cure + strspn(cure, "\n ")) {
        tr_text_add_bytes(&joined, text, (size_t)(cure - text));
        tr_text_add(&joined, "; ");
    }
    tr_text_add(&joined, text);
    return tr_visible(joined.data);
}

/* Forges turn these into mentions, references, links and emoji after reading the Markdown, so a
 * backslash doesn't stop them. An invisible word joiner after the character does. */
static bool starts_link(const char *line, const char *at)
{
    if (*at == '@' || *at == '#')
        return at[1] && at[1] != ' ';
    if (*at == ':')
        return at[1] == '/' ||
               (islower((unsigned char)at[1]) &&
                at[1 + strspn(at + 1, "abcdefghijklmnopqrstuvwxyz0123456789_")] == ':');
    return *at == '.' && at - line >= 3 && strncasecmp(at - 3, "www", 3) == 0;
}

void tr_put_markdown(FILE *stream, const char *text)
{
    TR_AUTOFREE char *line = one_line(text);
    size_t first = strspn(line, " 0123456789"); /* where a list or a heading would be marked */

    for (size_t i = 0; line[i]; i++) {
        bool within_word =
            i && isalnum((unsigned char)line[i - 1]) && isalnum((unsigned char)line[i + 1]);

        if (line[i] == '<' || line[i] == '>' || line[i] == '&')
            fputs(line[i] == '<' ? "&lt;" : line[i] == '>' ? "&gt;" : "&amp;", stream);
        else if (strchr("\\`*[]|~$#!", line[i]) || (line[i] == '_' && !within_word) ||
                 (i == first && strchr("-+.)", line[i]) && strchr(" -", line[i + 1])))
            fprintf(stream, "\\%c", line[i]);
        else
            fputc(line[i], stream);
        if (starts_link(line, line + i))
            fputs("&#8288;", stream);
    }
}

void tr_put_xml(FILE *stream, const char *text)
{
    TR_AUTOFREE char *line = one_line(text);

    for (const char *at = line; *at; at++) {
        if (strchr("<>&\"'", *at) || tr_starts_with(at, "##"))
            fprintf(stream, "&#%d;", *at);
        else
            fputc(*at, stream);
    }
}

/* A spreadsheet runs a field that starts like a formula, quoted or not; an apostrophe stops it.
 * Quotes keep a line from starting with "::", which is a command in a CI log. */
void tr_put_csv(FILE *stream, const char *text)
{
    TR_AUTOFREE char *line = one_line(text);
    char first = line[strspn(line, " ")];
    bool quoted = strpbrk(line, ",;\" ") || strstr(line, "::");

    if (quoted)
        fputc('"', stream);
    if (first && strchr("=+-@", first))
        fputc('\'', stream);
    for (const char *at = line; *at; at++) {
        if (*at == '"')
            fputc('"', stream);
        fputc(*at, stream);
    }
    if (quoted)
        fputc('"', stream);
}
