/* The flags that a benchmark executable shares with `tare compare` and `tare diff`. */
#ifndef TR_MAIN_RUN_FLAGS_H
#define TR_MAIN_RUN_FLAGS_H

#include "main/flags.h"
#include "profile/symbols.h"
#include "runner/options.h"

struct run_flags {
    struct run_options options;
    struct strings event_lists;
    const char *cpus;
};

#define TR_RUN_FLAGS_DEFAULT                                                                       \
    ((struct run_flags){                                                                           \
        .options = {.seed = 1, .machine = &tr_real_machine, .name_addresses = tr_name_addresses}})

/* Tables for a group whose target is a struct run_flags. */
extern const struct flag tr_choosing_flags[], tr_measuring_flags[];

/* After parsing: reads event lists, settles the instruments, and pins this process. */
bool tr_run_flags_apply(struct run_flags *flags, struct error *error);
void tr_run_flags_free(struct run_flags *flags);

/* After tr_quote_filters: says which patterns look mistyped. */
void tr_warn_of_filters(const struct run_flags *flags);

#endif
