/* The machine, as Linux describes it in /proc and /sys. */
#include "os/facts.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LINE = 256 };

/* What follows the colon on the first line that starts with `key`; or with no key, that line. */
static const char *read_value(const char *path, const char *key, char *line)
{
    FILE *file = fopen(path, "re");
    char *value = NULL;

    while (file && !value && fgets(line, LINE, file))
        if (!key || (tr_starts_with(line, key) && strchr(line, ':')))
            value = tr_trim(key ? strchr(line, ':') + 1 : line);
    if (file)
        fclose(file);
    return value;
}

static const char *cache_fact(size_t index, const char *fact, char *line)
{
    char path[96];

    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%zu/%s", index, fact);

    const char *value = read_value(path, NULL, line);

    return value ? value : "";
}

size_t tr_machine_caches(struct cache *caches)
{
    char line[LINE];
    size_t count = 0;

    for (; count < TR_MOST_CACHES; count++) {
        char type = *cache_fact(count, "type", line);

        caches[count].type = type == 'D' ? "data" : type == 'I' ? "instruction" : "unified";
        caches[count].level = (int)strtol(cache_fact(count, "level", line), NULL, 10);
        caches[count].size = strtoul(cache_fact(count, "size", line), NULL, 10) << 10; /* "48K" */
        if (!caches[count].size)
            break;
    }
    return count;
}

/* Virtual machines give one name to several generations, and Arm gives none, so add the numbers. */
static char *describe_cpu(void)
{
    static const char *const keys[][2] = {{"model name", ""},
                                          {"cpu family", "family "},
                                          {"model\t", "model "},
                                          {"CPU implementer", "implementer "},
                                          {"CPU part", "part "}};
    struct text cpu = {0};
    char line[LINE];

    for (size_t i = 0; i < TR_COUNT(keys); i++) {
        const char *value = read_value("/proc/cpuinfo", keys[i][0], line);

        if (value)
            tr_text_add_item(&cpu, ", ", "%s%s", keys[i][1], value);
    }
    return cpu.data;
}

struct facts tr_machine_facts(void)
{
    static const char governor[] = "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor";
    char line[LINE];
    struct facts facts = {describe_cpu(), tr_copy(read_value(governor, NULL, line)), NULL, 0};
    const char *megahertz = read_value("/proc/cpuinfo", "cpu MHz", line);

    facts.hertz = megahertz ? 1e6 * (double)strtol(megahertz, NULL, 10) : 0;
#ifdef _CS_GNU_LIBC_VERSION
    if (confstr(_CS_GNU_LIBC_VERSION, line, sizeof line))
        facts.libc = tr_copy(line);
#endif
    return facts;
}
