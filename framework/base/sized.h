/* Takes in a public struct that starts with its size, from a program of any release. */
#ifndef TR_BASE_SIZED_H
#define TR_BASE_SIZED_H

#include <stdbool.h>
#include <string.h>

/* Members that the caller's release lacks become zero. False if it set one that this one lacks. */
static inline bool tr_copy_sized(void *ours, size_t our_size, const void *theirs)
{
    size_t their_size = *(const size_t *)theirs;

    memset(ours, 0, our_size);
    memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
    for (size_t at = our_size; at < their_size; at++)
        if (((const char *)theirs)[at])
            return false;
    return true;
}

#endif
