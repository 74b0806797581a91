/* What a case declared with tare_output, and whether two such declarations agree. */
#ifndef TR_RUNNER_AGREEMENT_H
#define TR_RUNNER_AGREEMENT_H

#include "base/error.h"
#include "protocol/channel.h"

struct declared {
    size_t size, width; /* width is 4 or 8 for floats, otherwise 0 */
    double tolerance;
    uint64_t digest;
    struct text data; /* empty unless it was asked for */
};

struct outputs {
    struct declared *items;
    size_t count;
};

/* Takes an `output` or `data` line. False if it is malformed. */
bool tr_outputs_hear(struct outputs *outputs, const struct message *message);

/* One digest of all, which the caller frees; or NULL if there are none. */
char *tr_outputs_digest(const struct outputs *outputs);

/* If they differ, the error says where first. Both must have their data. */
bool tr_outputs_agree(const struct outputs *reference, const struct outputs *other,
                      struct error *error);

void tr_outputs_free(struct outputs *outputs);

#endif
