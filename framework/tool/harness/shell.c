/* Tells a plain command from one that needs a shell. */
#include "tool/harness/shell.h"

#include "base/memory.h"
#include "tool/sides/tree.h"

#include <string.h>
#include <wordexp.h>

static bool has_only_words(const char *text)
{
    char quote = '\0';

    for (; *text; text++) {
        if (*text == quote)
            quote = '\0';
        else if (!quote && strchr("'\"", *text))
            quote = *text;
        else if (quote != '\'' && strchr(quote ? "$`\\" : "$`\\|&;<>(){}*?[~#!\n", *text))
            return false;
    }
    return !quote;
}

/* A first word that is no program may be one of the shell's own, such as cd, or set a variable. */
bool tr_split_command(const char *text, struct strings *words)
{
    wordexp_t split = {0};

    if (!has_only_words(text) || wordexp(text, &split, WRDE_NOCMD) != 0)
        return false;

    char *program = split.we_wordc ? tr_find_program(split.we_wordv[0]) : NULL;
    bool found = program;

    if (found) {
        tr_strings_add(words, strchr(split.we_wordv[0], '/') ? split.we_wordv[0] : program);
        tr_strings_add_all(words, (const char *const *)split.we_wordv + 1);
    }
    free(program);
    wordfree(&split);
    return found;
}
