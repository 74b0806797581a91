/* Tells a plain command from one that needs a shell. */
#include "tool/harness/shell.h"

#include "base/memory.h"
#include "tool/sides/tree.h"

#include <string.h>

/* False if the text has more than words and quotes. wordexp misreads a word that starts with ''. */
static bool split_words(const char *text, struct strings *words)
{
    TR_AUTO(text) word = {0};
    char quote = '\0';

    for (; *text; text++) {
        if (quote ? *text == quote : *text == '\'' || *text == '"') {
            quote = (char)(quote ? 0 : *text);
            tr_text_add(&word, "");
        } else if (quote != '\'' && strchr(quote ? "$`\\" : "$`\\|&;<>(){}*?[~#!\n", *text)) {
            break;
        } else if (quote || !strchr(" \t", *text)) {
            tr_text_add_bytes(&word, text, 1);
        } else {
            tr_strings_add_all(words, TR_WORDS(word.data));
            tr_text_free(&word);
        }
    }
    tr_strings_add_all(words, TR_WORDS(word.data));
    return !*text && !quote && words->count;
}

/* A first word that is no program may be one of the shell's own, such as cd, or set a variable. */
bool tr_split_command(const char *text, struct strings *words)
{
    TR_AUTO(strings) split = {0};
    TR_AUTOFREE char *program = split_words(text, &split) ? tr_find_program(split.items[0]) : NULL;
    bool found = program;

    if (found) {
        tr_strings_add(words, strchr(split.items[0], '/') ? split.items[0] : program);
        tr_strings_add_all(words, TR_WORDS_OF(split) + 1);
    }
    return found;
}

/* Quotes around the place are closed before the word, and opened again after it. */
char *tr_put_word(const char *text, const char *place, const char *word)
{
    TR_AUTOFREE char *quoted = tr_shell_words(TR_WORDS(word));
    char open[2] = "";
    struct text filled = {0};

    while (*text) {
        size_t length = *text == '\\' && text[1] && *open != '\'' ? 2 : 1;

        if (tr_starts_with(text, place)) {
            tr_text_addf(&filled, "%s%s%s", open, quoted, open);
            text += strlen(place);
            continue;
        }
        if (*open ? *text == *open : *text == '\'' || *text == '"')
            *open = (char)(*open ? 0 : *text);
        tr_text_add_bytes(&filled, text, length);
        text += length;
    }
    return tr_text_take(&filled);
}
