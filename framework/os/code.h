/* The code that a process has loaded. */
#ifndef TR_OS_CODE_H
#define TR_OS_CODE_H

#include "base/text.h"

#include <sys/types.h>

/* Names the links of this program and of its libraries; NULL if unknown. The caller frees it. */
char *tr_code_digest(void);

/* A stretch of this process's code. Its file gives each address less the bias. */
struct mapping {
    const char *path; /* absolute, but for the kernel's own; it lasts while the file is loaded */
    uintptr_t start, end, bias;
};

struct mapping *tr_code_mappings(size_t *count); /* the caller frees the array */

/* What is in no file counts as a mapping with no path. */
static inline const struct mapping *tr_mapping_of(const struct mapping *mappings, size_t count,
                                                  uintptr_t address)
{
    static const struct mapping none = {0};

    for (size_t i = 0; i < count; i++)
        if (address >= mappings[i].start && address < mappings[i].end)
            return &mappings[i];
    return &none;
}

/* The stretch of a child's code that holds an address. It has no path if it is in no file, and is
 * empty if there is none. The path lasts as long as `paths`, which it is added to. */
struct mapping tr_code_mapping_at(pid_t process, uintptr_t address, struct strings *paths);

/* How often this process has loaded a file of code, and unloaded one; 0 if that is unknown. */
struct loads {
    uint64_t loaded, unloaded;
};

struct loads tr_code_loads(void);

/* Adds the paths of the files that a child runs code from, if the system shows them. */
void tr_code_files(pid_t process, struct strings *files);

/* Gives each of two children its own copy of the code and constants that it doesn't share with the
 * other. A file's pages stay at the same physical addresses from process to process, which is a
 * luck that fresh processes would never average away. Where it is not allowed, nothing happens. */
void tr_code_separate(pid_t first, pid_t second);

#endif
