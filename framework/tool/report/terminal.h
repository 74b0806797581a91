/* A comparison as a person reads it in a terminal or a log. */
#ifndef TR_REPORT_TERMINAL_H
#define TR_REPORT_TERMINAL_H

#include "tool/compare/comparison.h"

#include <stdio.h>

void tr_print_comparison(FILE *stream, const struct comparison *comparison);

#endif
