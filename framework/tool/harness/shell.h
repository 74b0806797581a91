/* Turns the text of a command into the words that run it. */
#ifndef TR_HARNESS_SHELL_H
#define TR_HARNESS_SHELL_H

#include "base/text.h"

/* Adds a program's path and its arguments, if that is all that the text has. False if it needs a
 * shell. */
bool tr_split_command(const char *text, struct strings *words);

/* The text with `word` for each `place`, quoted so that it stays as it is. The caller frees it. */
char *tr_put_word(const char *text, const char *place, const char *word);

#endif
