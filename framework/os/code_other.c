/* Loaded code on systems that don't show it. */
#include "os/code.h"

#include <stddef.h>

char *tr_code_digest(void)
{
    return NULL;
}

struct mapping *tr_code_mappings(size_t *count)
{
    *count = 0;
    return NULL;
}

struct mapping tr_code_mapping_at(pid_t process, uintptr_t address, struct strings *paths)
{
    (void)process, (void)address, (void)paths;
    return (struct mapping){0};
}

struct loads tr_code_loads(void)
{
    return (struct loads){0};
}

void tr_code_files(pid_t process, struct strings *files)
{
    (void)process;
    (void)files;
}

void tr_code_separate(pid_t first, pid_t second)
{
    (void)first;
    (void)second;
}
