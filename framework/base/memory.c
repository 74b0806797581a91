/* Allocation that doesn't return on failure. */
#include "base/memory.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int chosen_exit_code;
static const char *file_being_read;

/* Any other model may allocate at a thread's first use, and abort if it can't. */
static _Thread_local __attribute__((tls_model("initial-exec"))) jmp_buf *way_out;

void tr_on_out_of_memory(int exit_code)
{
    chosen_exit_code = exit_code;
}

void tr_memory_is_for(const char *path)
{
    file_being_read = path;
}

bool tr_try(void (*work)(void *data), void *data)
{
    jmp_buf here, *outer = way_out;

    if (setjmp(here)) {
        way_out = outer;
        return false;
    }
    way_out = &here;
    work(data);
    way_out = outer;
    return true;
}

_Noreturn void tr_out_of_memory(void)
{
    if (way_out)
        longjmp(*way_out, 1);
    fprintf(stderr, "tare: out of memory%s%s\n", file_being_read ? " while reading " : "",
            file_being_read ? file_being_read : "");
    if (chosen_exit_code)
        _exit(chosen_exit_code);
    abort();
}

void tr_free_pointer(void *address)
{
    void *pointer;

    memcpy(&pointer, address, sizeof pointer);
    free(pointer);
}

void *tr_alloc(size_t count, size_t size)
{
    void *items = calloc(count ? count : 1, size ? size : 1);

    if (!items)
        tr_out_of_memory();
    return items;
}

void *tr_resize(void *items, size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes))
        tr_out_of_memory();
    items = realloc(items, bytes ? bytes : 1);
    if (!items)
        tr_out_of_memory();
    return items;
}

void *tr_grow(void *items, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0)
        items = tr_resize(items, count ? 2 * count : 1, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

char *tr_copy_bytes(const void *bytes, size_t size)
{
    char *copy = tr_resize(NULL, size + 1, 1);

    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

char *tr_copy(const char *text)
{
    return text ? tr_copy_bytes(text, strlen(text)) : NULL;
}

void tr_replace(char **slot, const char *text)
{
    char *copy = tr_copy(text);

    free(*slot);
    *slot = copy;
}

char *tr_vformat(const char *format, va_list args)
{
    char *text;

    if (vasprintf(&text, format, args) < 0)
        tr_out_of_memory();
    return text;
}

char *tr_format(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = tr_vformat(format, args);
    va_end(args);
    return text;
}
