/* Where and how results were taken: named facts. Those of later releases are kept as they are. */
#ifndef TR_RESULTS_CONTEXT_H
#define TR_RESULTS_CONTEXT_H

#include <tare/base.h>

/* A JSON object. NULL reads as empty, and the setters create it. */
typedef struct json_t context;

/* A NULL or empty text, or a number that isn't finite, is left out. */
void tr_context_set_text(context **facts, const char *key, const char *text);
void tr_context_set_number(context **facts, const char *key, double number);
void tr_context_set_flag(context **facts, const char *key, bool flag);

const char *tr_context_text(const context *facts, const char *key); /* NULL if absent */
double tr_context_number(const context *facts, const char *key);    /* NaN if absent */
bool tr_context_flag(const context *facts, const char *key);

context *tr_context_copy(const context *facts);
void tr_context_free(context *facts);

/* Adds tare, date, host, cpu, cpus, caches, governor, kernel, arch, libc and load. */
void tr_context_add_machine(context **facts);

#endif
