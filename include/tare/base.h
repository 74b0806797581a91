/* What every public header shares: the version, linkage and the direction of a metric. */
#ifndef TARE_BASE_H
#define TARE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TARE_VERSION_MAJOR 1
#define TARE_VERSION_MINOR 1
#define TARE_VERSION "1.1.0"

/* Which way a metric should move. One with no direction is reported and never gates. */
enum tare_better { TARE_NEITHER, TARE_LOWER, TARE_HIGHER };

/* Names that end in an underscore serve the macros, and are not for programs to use. */
#define TARE_VISIBLE_ __attribute__((visibility("default")))
#define TARE_PRINTF_(string, first) __attribute__((format(printf, string, first)))
#define TARE_JOIN_(a, b) TARE_PASTE_(a, b)
#define TARE_PASTE_(a, b) a##b

#ifdef __cplusplus
#define TARE_API extern "C" TARE_VISIBLE_
#define TARE_NULL_ nullptr
/* A default for each member keeps -Wextra quiet about the ones that a caller leaves out. */
#define TARE_ZERO_ = {}
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator */
#define TARE_AT_START_(name, call) __attribute__((unused)) static const bool name = ((call), true);
#else
#define TARE_API extern TARE_VISIBLE_
#define TARE_NULL_ NULL
#define TARE_ZERO_
#define TARE_AT_START_(name, call)                                                                 \
    __attribute__((constructor)) static void name(void)                                            \
    {                                                                                              \
        call;                                                                                      \
    }
#endif

#endif
