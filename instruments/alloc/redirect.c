/* Rewrites the addresses that the dynamic linker filled in. Nothing is touched until this is asked
 * for, where a malloc of tare's own would slow every program that links the library. */
#include "redirect.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* One loaded executable or library. */
struct object {
    uintptr_t base, sealed_start, sealed_end; /* the sealed part is read-only once linked */
    const Elf64_Dyn *dynamic;
};

struct walk {
    const struct redirect *const *redirects;
    unsigned long long loads;
    bool ok;
};

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
}

static uintptr_t entry(const struct object *object, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *item = object->dynamic; item->d_tag != DT_NULL; item++)
        if (item->d_tag == tag)
            return item->d_un.d_val;
    return 0;
}

/* glibc adds the base to these in place; musl doesn't. */
static const void *table(const struct object *object, Elf64_Sxword tag)
{
    uintptr_t address = entry(object, tag);

    return (const void *)(address && address < object->base ? address + object->base : address);
}

static bool store(const struct object *object, uintptr_t address, void (*function)(void))
{
    void *page = (void *)page_of(address);
    bool sealed = address >= object->sealed_start && address < object->sealed_end;

    if (sealed && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return false;
    __atomic_store_n((uintptr_t *)address, (uintptr_t)function, __ATOMIC_RELEASE);
    return !sealed || mprotect(page, 1, PROT_READ) == 0;
}

/* The redirect of that name, if its original was found. */
static const struct redirect *look_up(const struct redirect *const *tables, const char *name)
{
    static void (*const missing)(void);

    for (; *tables; tables++)
        for (const struct redirect *item = *tables; item->name; item++)
            if (*name == *item->name && strcmp(name, item->name) == 0)
                return memcmp(item->original, &missing, sizeof missing) != 0 ? item : NULL;
    return NULL;
}

/* A slot for calls may still wait to be bound. Any other is a variable, and may have been set. */
static bool rewrite(const struct object *object, Elf64_Sxword tag, Elf64_Sxword size_tag,
                    const struct redirect *const *redirects)
{
    const Elf64_Rela *relocations = table(object, tag);
    const Elf64_Sym *symbols = table(object, DT_SYMTAB);
    const char *names = table(object, DT_STRTAB);
    size_t count =
        relocations && symbols && names ? entry(object, size_tag) / sizeof *relocations : 0;
    bool ok = true;

    for (size_t i = 0; i < count; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        uintptr_t address = object->base + relocations[i].r_offset;
        const struct redirect *item =
            symbol ? look_up(redirects, names + symbols[symbol].st_name) : NULL;

        if (item && address % sizeof address == 0 &&
            (tag == DT_JMPREL || memcmp((void *)address, item->original, sizeof address) == 0))
            ok &= store(object, address, item->replacement);
    }
    return ok;
}

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    struct walk *walk = data;
    struct object object = {.base = info->dlpi_addr};

    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        uintptr_t start = object.base + info->dlpi_phdr[i].p_vaddr;

        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            object.dynamic = (const Elf64_Dyn *)start;
        if (info->dlpi_phdr[i].p_type == PT_GNU_RELRO) {
            object.sealed_start = page_of(start);
            object.sealed_end = page_of(start + info->dlpi_phdr[i].p_memsz);
        }
    }
    if (object.dynamic && entry(&object, DT_PLTREL) == DT_RELA)
        walk->ok &= rewrite(&object, DT_JMPREL, DT_PLTRELSZ, walk->redirects);
    if (object.dynamic)
        walk->ok &= rewrite(&object, DT_RELA, DT_RELASZ, walk->redirects);
    return 0;
}

static int count_loads(struct dl_phdr_info *info, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = info->dlpi_adds;
    return 1;
}

bool tr_redirect_apply(const struct redirect *const *tables, bool anew)
{
    static struct walk last;
    struct walk walk = {.redirects = tables, .ok = true};

    dl_iterate_phdr(count_loads, &walk.loads);
    /* musl's count starts at 0: it leaves out what was loaded with the program. */
    if (anew || !last.redirects || walk.loads != last.loads) {
        dl_iterate_phdr(visit, &walk);
        last = walk;
    }
    return last.ok;
}

/* The executable is listed first. Returns 1 if it holds `function`, and otherwise 2. */
static int look_in_executable(struct dl_phdr_info *info, size_t size, void *function)
{
    (void)size;
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_LOAD &&
            (uintptr_t)function - info->dlpi_addr - info->dlpi_phdr[i].p_vaddr <
                info->dlpi_phdr[i].p_memsz)
            return 1;
    return 2;
}

bool tr_redirect_find(const struct redirect *const *tables)
{
    for (; *tables; tables++) {
        for (const struct redirect *item = *tables; item->name; item++) {
            void *function = dlsym(RTLD_DEFAULT, item->name);

            if (function && dl_iterate_phdr(look_in_executable, function) != 1)
                memcpy(item->original, &function, sizeof function);
            else if (item->need == REQUIRED)
                return false;
        }
    }
    dlerror(); /* the program must not find an error that it didn't cause */
    return true;
}
