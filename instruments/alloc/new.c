/* Counting stand-ins for C++'s operators new and delete, which tcmalloc, jemalloc and a program's
 * own may serve without a call of malloc. */
#include "alloc.h"

/* The parameters of each form. An align_val_t is a size_t, and a nothrow_t comes by reference. */
#define PLAIN (size_t size)
#define NOTHROW (size_t size, const void *tag)
#define ALIGNED (size_t size, size_t alignment)
#define ALIGNED_NOTHROW (size_t size, size_t alignment, const void *tag)

/* Each form's mangled name, parameters and arguments, and the operator delete that undoes it. */
#define EACH_FORM(DO)                                                                              \
    DO(_Znwm, PLAIN, (size), _ZdlPv, (block))                                                      \
    DO(_Znam, PLAIN, (size), _ZdaPv, (block))                                                      \
    DO(_ZnwmRKSt9nothrow_t, NOTHROW, (size, tag), _ZdlPv, (block))                                 \
    DO(_ZnamRKSt9nothrow_t, NOTHROW, (size, tag), _ZdaPv, (block))                                 \
    DO(_ZnwmSt11align_val_t, ALIGNED, (size, alignment), _ZdlPvSt11align_val_t,                    \
       (block, alignment))                                                                         \
    DO(_ZnamSt11align_val_t, ALIGNED, (size, alignment), _ZdaPvSt11align_val_t,                    \
       (block, alignment))                                                                         \
    DO(_ZnwmSt11align_val_tRKSt9nothrow_t, ALIGNED_NOTHROW, (size, alignment, tag),                \
       _ZdlPvSt11align_val_t, (block, alignment))                                                  \
    DO(_ZnamSt11align_val_tRKSt9nothrow_t, ALIGNED_NOTHROW, (size, alignment, tag),                \
       _ZdaPvSt11align_val_t, (block, alignment))

/* Weak names find what dlsym can't: an operator that the executable keeps to itself. */
#define WEAK __attribute__((weak, visibility("default")))

WEAK void _ZdlPv(void *block);
WEAK void _ZdaPv(void *block);
WEAK void _ZdlPvSt11align_val_t(void *block, size_t alignment);
WEAK void _ZdaPvSt11align_val_t(void *block, size_t alignment);

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */

/* It counts only if nothing inside it did. A depth would go wrong when an exception passes. */
#define STAND_IN(name, parameters, arguments, undo, undo_arguments)                                \
    WEAK void *name parameters;                                                                    \
    static void *(*real##name)parameters;                                                          \
    static void *counted##name parameters                                                          \
    {                                                                                              \
        uint64_t before = tr_alloc_noted();                                                        \
        const void *caller = tr_new_caller =                                                       \
            tr_new_caller ? tr_new_caller : __builtin_return_address(0);                           \
        void *block = real##name arguments;                                                        \
                                                                                                   \
        if (tr_alloc_noted() == before)                                                            \
            tr_alloc_note(block, size, caller);                                                    \
        return block;                                                                              \
    }

#define ROW(name, ...) {#name, (void (*)(void))counted##name, &real##name, OPTIONAL},

#define TRY(name, parameters, arguments, undo, undo_arguments)                                     \
    if (name) {                                                                                    \
        uint64_t before = tr_alloc_noted();                                                        \
                                                                                                   \
        __asm__ __volatile__("" ::: "memory");                                                     \
        block = name arguments;                                                                    \
        __asm__ __volatile__("" ::"r"(block) : "memory");                                          \
        counted &= !block || tr_alloc_noted() > before;                                            \
        if (undo)                                                                                  \
            undo undo_arguments;                                                                   \
    }

/* Each form of delete takes the block and up to two words, which are passed on as they came. */
#define EACH_DELETE(DO) DELETES(DO, _ZdlPv) DELETES(DO, _ZdaPv)
#define DELETES(DO, name)                                                                          \
    DO(name)                                                                                       \
    DO(name##m)                                                                                    \
    DO(name##RKSt9nothrow_t)                                                                       \
    DO(name##St11align_val_t) DO(name##mSt11align_val_t) DO(name##St11align_val_tRKSt9nothrow_t)

#define DELETE_STAND_IN(name)                                                                      \
    static void (*real##name)(void *, uintptr_t, uintptr_t);                                       \
    static void counted##name(void *block, uintptr_t second, uintptr_t third)                      \
    {                                                                                              \
        struct release release = tr_alloc_begin_release(block);                                    \
                                                                                                   \
        real##name(block, second, third);                                                          \
        tr_alloc_end_release(release, false);                                                      \
    }

#define DELETE_ROW(name) ROW(name, )

/* NOLINTEND(bugprone-macro-parentheses) */

EACH_FORM(STAND_IN)

EACH_DELETE(DELETE_STAND_IN)

const struct redirect tr_new_redirects[] = {EACH_FORM(ROW){0}};
const struct redirect tr_delete_redirects[] = {EACH_DELETE(DELETE_ROW){0}};

static bool try_each_form(size_t size)
{
    const size_t alignment = 32;
    const void *tag = "";
    void *block;
    bool counted = true;

    EACH_FORM(TRY)
    return counted;
}

/* A pool may serve only some sizes, and may call malloc the first time that it meets each. */
bool tr_try_new(void)
{
    bool counted = true;

    for (size_t size = 8; counted && size <= 1024; size *= 2)
        for (int call = 0; call < 2; call++)
            counted &= try_each_form(size);
    return counted;
}
