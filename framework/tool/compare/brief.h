/* Between identical builds only a file that a case reads can differ, so a brief look will do. */
#ifndef TR_COMPARE_BRIEF_H
#define TR_COMPARE_BRIEF_H

#include "tool/compare/paired_case.h"

/* Whether the case may still end after a few pairs. Such pairs don't wait for a quiet core. */
bool tr_may_be_brief(const struct paired *paired, const struct paired_case *the_case);

/* Call this after each pair. True if the pairs so far show the case unchanged, so that it can
 * end. */
bool tr_ends_briefly(const struct paired *paired, struct paired_case *the_case);

#endif
