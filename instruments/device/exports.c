/* Writes a shared object that has symbols and no code, and points them into this program.
 *
 * A real one would be a file that every benchmark had to find, however it was linked or moved. */
#include "exports.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SYMBOLS = 1 + TR_MOST_EXPORTS };

extern const ElfW(Ehdr) __ehdr_start __attribute__((weak, visibility("hidden")));

struct image {
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[3];
    ElfW(Dyn) dynamic[7];
    ElfW(Sym) symbols[SYMBOLS];
    uint32_t buckets, chains, bucket, chain[SYMBOLS]; /* the hash table: one chain has them all */
    char names[256];
};

#define AT(member) offsetof(struct image, member)

static void write_names(struct image *image, const char *library, const struct export *exports)
{
    char *end = stpcpy(image->names + 1, library) + 1;

    for (uint32_t i = 1; i < SYMBOLS; i++) {
        image->symbols[i] = (ElfW(Sym)){.st_name = (uint32_t)(end - image->names),
                                        .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                        .st_shndx = 1};
        image->chain[i] = i - 1;
        end = stpcpy(end, exports[i - 1].name) + 1;
    }
}

static ElfW(Phdr) segment(uint32_t type, size_t start, size_t size, size_t alignment)
{
    return (ElfW(Phdr)){.p_type = type,
                        .p_flags = PF_R | PF_W,
                        .p_offset = start,
                        .p_vaddr = start,
                        .p_filesz = size,
                        .p_memsz = size,
                        .p_align = alignment};
}

/* This program's own header names the machine. */
static struct image empty_image(void)
{
    struct image image = {__ehdr_start,
                          {segment(PT_LOAD, 0, sizeof image, (size_t)getpagesize()),
                           segment(PT_DYNAMIC, AT(dynamic), sizeof image.dynamic, sizeof(void *)),
                           segment(PT_GNU_STACK, 0, 0, 0)},
                          {{DT_SONAME, {1}},
                           {DT_HASH, {AT(buckets)}},
                           {DT_SYMTAB, {AT(symbols)}},
                           {DT_SYMENT, {sizeof *image.symbols}},
                           {DT_STRTAB, {AT(names)}},
                           {DT_STRSZ, {sizeof image.names}}},
                          .buckets = 1,
                          .chains = SYMBOLS,
                          .bucket = SYMBOLS - 1};

    image.header.e_type = ET_DYN;
    image.header.e_phoff = AT(segments);
    image.header.e_phnum = sizeof image.segments / sizeof *image.segments;
    image.header.e_entry = image.header.e_shoff = 0;
    image.header.e_shnum = image.header.e_shstrndx = 0;
    return image;
}

/* A write would be taken for the program's own, and keep its set-up from running beside another. */
static bool fill(int file, const struct image *image)
{
    struct image *mapped = ftruncate(file, sizeof *image) == 0
                               ? mmap(NULL, sizeof *image, PROT_WRITE, MAP_SHARED, file, 0)
                               : MAP_FAILED;

    if (mapped == MAP_FAILED)
        return false;
    *mapped = *image;
    return munmap(mapped, sizeof *image) == 0;
}

/* The loader remembers the path, so it is spelled as no other user of that descriptor would. */
bool tr_load_exports(const char *library, const struct export exports[TR_MOST_EXPORTS])
{
    int file = &__ehdr_start ? memfd_create(library, MFD_CLOEXEC) : -1;
    struct link_map *loaded = NULL;
    char path[64];

    if (file < 0)
        return false;

    struct image image = empty_image();

    write_names(&image, library, exports);
    snprintf(path, sizeof path, "/proc/self/./fd/%d", file);

    void *handle = fill(file, &image) ? dlopen(path, RTLD_NOW) : NULL;

    close(file);
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &loaded) != 0)
        return false;
    for (size_t i = 1; i < SYMBOLS; i++)
        ((struct image *)loaded->l_addr)->symbols[i].st_value =
            (uintptr_t)exports[i - 1].function - loaded->l_addr;
    return true;
}
