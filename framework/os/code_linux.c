/* Loaded code on Linux. */
#include "os/code.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/input.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

/* Copying takes about a millisecond a megabyte, so a large program gets only its first part. */
enum { MOST_COPIED = 4 << 20, CHUNK = 64 << 10 };

/* The segments' sizes, and the notes, among which is the linker's build id. */
static int add_object(struct dl_phdr_info *object, size_t size, void *bytes)
{
    (void)size;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        tr_text_add_bytes(bytes, segment, sizeof *segment);
        if (segment->p_type == PT_NOTE)
            tr_text_add_bytes(bytes, (const void *)(object->dlpi_addr + segment->p_vaddr),
                              segment->p_memsz);
    }
    return 0;
}

char *tr_code_digest(void)
{
    TR_AUTO(text) bytes = {0};

    dl_iterate_phdr(add_object, &bytes);
    return tr_format("%016" PRIx64, tr_hash(TR_HASH_START, bytes.data, bytes.length));
}

struct mappings {
    struct mapping *items;
    size_t count;
};

/* The loader has no name for the executable, and a relative one for what it found that way. */
static const char *path_of(const char *name)
{
    static struct strings names, paths;

    if (*name == '/')
        return name;
    for (size_t i = 0; i < names.count; i++)
        if (tr_same(names.items[i], name))
            return paths.items[i];

    TR_AUTOFREE char *path = realpath(*name ? name : "/proc/self/exe", NULL);

    tr_strings_add(&names, name);
    tr_strings_add(&paths, path ? path : name);
    return paths.items[paths.count - 1];
}

static int add_mappings(struct dl_phdr_info *object, size_t size, void *list)
{
    struct mappings *mappings = list;

    (void)size;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            *TR_PUSH(mappings->items, mappings->count) = (struct mapping){
                path_of(object->dlpi_name), start, start + segment->p_memsz, object->dlpi_addr};
    }
    return 0;
}

struct mapping *tr_code_mappings(size_t *count)
{
    struct mappings mappings = {0};

    dl_iterate_phdr(add_mappings, &mappings);
    *count = mappings.count;
    return mappings.items;
}

static int read_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
    (void)size;
    *(struct loads *)loads = (struct loads){object->dlpi_adds, object->dlpi_subs};
    return 1;
}

struct loads tr_code_loads(void)
{
    struct loads loads = {0};

    dl_iterate_phdr(read_loads, &loads);
    return loads;
}

static struct strings read_map(pid_t process)
{
    TR_AUTOFREE char *path = tr_format("/proc/%ld/maps", (long)process), *map = tr_contents(path);
    struct strings lines = {0};

    tr_strings_split(&lines, map, "\n");
    return lines;
}

/* A write to a private mapping makes the kernel copy the page, as for a debugger's breakpoint. */
static void rewrite(int memory, off_t start, off_t end)
{
    TR_AUTOFREE char *chunk = tr_alloc(CHUNK, 1);

    for (ssize_t size; start < end; start += size) {
        size = pread(memory, chunk, (size_t)(end - start < CHUNK ? end - start : CHUNK), start);
        if (size <= 0 || pwrite(memory, chunk, (size_t)size, start) != size)
            break;
    }
}

/* A line of a map is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void find_code_files(const struct strings *map, struct strings *files)
{
    for (size_t i = 0; i < map->count; i++)
        if (strstr(map->items[i], " r-xp "))
            tr_strings_add_once(files, strchr(map->items[i], '/'));
}

void tr_code_files(pid_t process, struct strings *files)
{
    TR_AUTO(strings) map = read_map(process);

    find_code_files(&map, files);
}

/* What the file's linker added to the offsets of its code near that one. */
static uintptr_t linked_shift(const char *path, uintptr_t offset)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ElfW(Ehdr) header = {0};
    ElfW(Phdr) segment;
    uintptr_t shift = 0;

    if (file < 0)
        return 0;
    if (pread(file, &header, sizeof header, 0) == sizeof header)
        for (size_t i = 0; i < header.e_phnum; i++)
            if (pread(file, &segment, sizeof segment,
                      (off_t)(header.e_phoff + i * sizeof segment)) == sizeof segment &&
                segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
                shift = segment.p_vaddr - segment.p_offset;
    close(file);
    return shift;
}

struct mapping tr_code_mapping_at(pid_t process, uintptr_t address, struct strings *paths)
{
    TR_AUTO(strings) map = read_map(process);
    struct mapping found = {0};

    for (size_t i = 0; !found.end && i < map.count; i++) {
        char *rest = map.items[i], *path = strchr(rest, '/');
        uintptr_t start = strtoull(rest, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        uintptr_t base = start - strtoull(rest + strlen(" r-xp"), NULL, 16);

        if (address < start || address >= end)
            continue;
        found = (struct mapping){.start = start, .end = end};
        if (path) {
            tr_strings_add(paths, path);
            found.path = paths->items[paths->count - 1];
            found.bias = base - linked_shift(path, address - base);
        }
    }
    return found;
}

static void copy_unshared(pid_t process, const struct strings *map, const struct strings *other_map)
{
    TR_AUTOFREE char *path = tr_format("/proc/%ld/mem", (long)process);
    int memory = open(path, O_RDWR | O_CLOEXEC);
    TR_AUTO(strings) files = {0}, other_files = {0};
    off_t left = MOST_COPIED;

    find_code_files(map, &files);
    find_code_files(other_map, &other_files);
    for (size_t i = 0; memory >= 0 && i < map->count; i++) {
        char *rest = map->items[i], *file = strchr(rest, '/');
        off_t start = (off_t)strtoull(rest, &rest, 16), end = (off_t)strtoull(rest + 1, &rest, 16);
        off_t size = end - start < left ? end - start : left;

        if (file && tr_strings_has(&files, file) && !tr_strings_has(&other_files, file) &&
            (tr_starts_with(rest, " r-xp") || tr_starts_with(rest, " r--p"))) {
            rewrite(memory, start, start + size);
            left -= size;
        }
    }
    if (memory >= 0)
        close(memory);
}

void tr_code_separate(pid_t first, pid_t second)
{
    TR_AUTO(strings) first_map = read_map(first), second_map = read_map(second);

    if (first_map.count && second_map.count) {
        copy_unshared(first, &first_map, &second_map);
        copy_unshared(second, &second_map, &first_map);
    }
}
