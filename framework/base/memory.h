/* Allocation for the runner and the tools, where running out of memory ends the process.
 *
 * Results are on disk from the last checkpoint and workers die with their runner, so unwinding
 * would save nothing. Code that lives inside other people's programs checks malloc itself, or runs
 * under tr_try. */
#ifndef TR_BASE_MEMORY_H
#define TR_BASE_MEMORY_H

#include <stdarg.h>
#include <stdlib.h>
#include <tare/base.h>

#define TR_COUNT(array) (sizeof(array) / sizeof *(array))
#define TR_NEVER_NULL __attribute__((returns_nonnull))

/* A local variable that is released when its scope ends, however it ends, so it needs an initial
 * value. TR_AUTOFREE is for a pointer from malloc. TR_AUTO(strings) is a struct strings, which
 * tr_strings_free releases. */
#define TR_AUTOFREE __attribute__((cleanup(tr_free_pointer), unused))
#define TR_AUTO(type) __attribute__((cleanup(tr_##type##_free), unused)) struct type

void tr_free_pointer(void *address);

/* Appends a zeroed element to a heap array and gives its address. The count implies the capacity,
 * so the array must start as NULL and grow only through this. */
/* NOLINTBEGIN(bugprone-sizeof-expression): the elements may be pointers */
#define TR_PUSH(items, count)                                                                      \
    ((items) = tr_grow((items), (count), sizeof *(items)), &(items)[(count)++])
/* NOLINTEND(bugprone-sizeof-expression) */

/* Says so, naming the file being read if there is one, and ends the process: with the exit code
 * that a command has chosen; or without one, as before main, by aborting. */
_Noreturn void tr_out_of_memory(void);
void tr_on_out_of_memory(int exit_code);
void tr_memory_is_for(const char *path); /* borrowed; NULL when the file has been read */

/* Runs `work`. If that runs out of memory, it is abandoned and the result is false. What only its
 * local variables held is lost, so a lock must be taken outside it. Calls may nest. */
bool tr_try(void (*work)(void *data), void *data);

void *tr_alloc(size_t count, size_t size) TR_NEVER_NULL; /* zeroed */
void *tr_resize(void *items, size_t count, size_t size) TR_NEVER_NULL;
void *tr_grow(void *items, size_t count, size_t size) TR_NEVER_NULL;

char *tr_copy(const char *text);                                   /* NULL for NULL */
char *tr_copy_bytes(const void *bytes, size_t size) TR_NEVER_NULL; /* adds a zero byte */
void tr_replace(char **slot, const char *text); /* frees the old, copies the new */
char *tr_format(const char *format, ...) TARE_PRINTF_(1, 2) TR_NEVER_NULL;
char *tr_vformat(const char *format, va_list args) TARE_PRINTF_(1, 0) TR_NEVER_NULL;

#endif
