/* Writes users' text so that it is only ever displayed. NULL is empty, and control characters are
 * spelled out as for a terminal. */
#ifndef TR_REPORT_ESCAPE_H
#define TR_REPORT_ESCAPE_H

#include <stdio.h>

void tr_put_markdown(FILE *stream, const char *text); /* within a line or a table's cell */
void tr_put_xml(FILE *stream, const char *text);      /* as content or in an attribute */
void tr_put_csv(FILE *stream, const char *text);      /* as a whole field */

#endif
