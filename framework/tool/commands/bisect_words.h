/* What `tare bisect` says, on standard error. */
#ifndef TR_COMMANDS_BISECT_WORDS_H
#define TR_COMMANDS_BISECT_WORDS_H

#include "tool/history/pick.h"
#include "tool/history/suspects.h"
#include "tool/sides/repository.h"

/* `revisions` are OLD and NEW as they were given. */
void tr_say_pick(const struct pick *pick, char *const *revisions);
void tr_say_step(const struct repository *repository, const struct search_step *step);

/* Names the parts, unless one commit made all of the change. */
void tr_say_parts(const struct repository *repository, const struct suspects *suspects);
void tr_say_suspect(const struct repository *repository, const struct trial_row *row,
                    const struct suspect *suspect, bool borne_out);

#endif
