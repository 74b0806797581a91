/* The CPU features that a case can name in `.needs`. */
#ifndef TR_OS_FEATURES_H
#define TR_OS_FEATURES_H

#include "base/error.h"

/* `list` has commas between names, and may be NULL. Every architecture's names are known on all. */
bool tr_features_known(const char *list, struct error *error);

/* The first feature in the list that this CPU or its system lacks, or NULL. */
const char *tr_feature_lacking(const char *list);

/* Those that this CPU has and the list has not, between commas; or NULL. The caller frees it. */
char *tr_features_beyond(const char *list);

#endif
