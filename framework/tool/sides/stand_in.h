/* What a stand-in compiler does when a build calls it. Its script has `tare` do the work. */
#ifndef TR_SIDES_STAND_IN_H
#define TR_SIDES_STAND_IN_H

#include "base/text.h"

#define TR_STAND_IN_FLAG "--stand-in"

/* The arguments after that flag: these, and then the compiler's. */
enum {
    STAND_IN_SITE,  /* the build's folder */
    STAND_IN_NAME,  /* of the compiler, whose script is in real/ there */
    STAND_IN_CASES, /* the folder where the cases will run */
    STAND_IN_WORDS
};

/* Runs the compiler, and records the call in the build's calls/ or links/. If it is the compiler
 * that fails, the error is left as it is. */
bool tr_stand_in(char *const *arguments, struct error *error);

#endif
