/* Looking at a growing sample several times without spoiling its error rate.
 *
 * The looks come at sample sizes or times that are fixed beforehand, and each has its own share of
 * the rate. The shares add up to one, so all the intervals hold at once, whichever is reported. */
#ifndef TR_COMPARE_LOOKS_H
#define TR_COMPARE_LOOKS_H

#include <stddef.h>

enum { TR_FIRST_LOOK = 16, TR_EARLY_LOOKS = 6 };

/* For the look when time has run out, which is most of the rate: doubtful cases end there. A case
 * that may go into overtime spends the second share of it on whether to. */
#define TR_LAST_LOOK_SHARE 0.82
#define TR_OVERTIME_LOOK_SHARE 0.32

/* The share for an early look at this many values, or 0 if none is due. */
static inline double tr_look_share(size_t count)
{
    for (size_t look = 0; look < TR_EARLY_LOOKS; look++)
        if (count == (size_t)TR_FIRST_LOOK << look)
            return (1 - TR_LAST_LOOK_SHARE) / TR_EARLY_LOOKS;
    return 0;
}

#endif
