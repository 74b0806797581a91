/* Testing a growing sample early raises the chance of a false alarm, so a case's error rate is
 * split among all the tests that it could have. The shares add up to one. So all their intervals
 * hold at once, whichever is reported. */
#ifndef TR_COMPARE_INTERIM_H
#define TR_COMPARE_INTERIM_H

#include <stddef.h>

/* The interim tests come at this many pairs, and each time that has doubled. */
enum { TR_FIRST_TEST = 16, TR_INTERIM_TESTS = 6 };

/* The shares of the error rate: for each of the two tests of long runs, for each interim test, and
 * for the last test, when time has run out. Doubtful cases end at the last test, so it has the
 * most. */
#define TR_LONG_RUN_SHARE 0.07
#define TR_INTERIM_SHARE 0.025
#define TR_LAST_SHARE (1 - 2 * TR_LONG_RUN_SHARE - TR_INTERIM_TESTS * TR_INTERIM_SHARE)

/* The share for an interim test at this many pairs, or 0 if none is due. */
static inline double tr_interim_share(size_t pairs)
{
    for (size_t test = 0; test < TR_INTERIM_TESTS; test++)
        if (pairs == (size_t)TR_FIRST_TEST << test)
            return TR_INTERIM_SHARE;
    return 0;
}

#endif
