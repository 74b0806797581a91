/* What a stand-in compiler does when a build calls it. Its script has `tare` do the work. */
#ifndef TR_SIDES_STAND_IN_H
#define TR_SIDES_STAND_IN_H

#include "base/text.h"

#define TR_STAND_IN_FLAG "--stand-in"

/* Part of every key, so change it when a stand-in adds other flags or keeps other records. */
#define TR_STAND_IN_VERSION "3"

/* The arguments after that flag: these, and then the compiler's. */
enum {
    STAND_IN_SITE,  /* the build's folder */
    STAND_IN_NAME,  /* of the compiler, whose script is in real/ there */
    STAND_IN_CASES, /* the folder where the cases will run */
    STAND_IN_STORE, /* as in struct compile, as are the next two; or empty */
    STAND_IN_TOOLS,
    STAND_IN_SHAPE,
    STAND_IN_CCACHE, /* "always", "if-asked" by a launcher, or "never" */
    STAND_IN_WORDS
};

/* Records the call in the build's calls/ and links/, and compiles what it can. `rest` gets the
 * command that remains to be run, if any. */
bool tr_stand_in(char *const *arguments, struct strings *rest, struct text *messages,
                 struct error *error);

#endif
