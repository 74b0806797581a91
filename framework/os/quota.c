/* Reads Linux's control groups, of either version. Other systems have no such files. */
#include "os/quota.h"

#include "base/memory.h"
#include "os/input.h"

#include <math.h>
#include <string.h>

static void add_words(const char *folder, const char *name, struct strings *words)
{
    TR_AUTOFREE char *path = tr_format("%s/%s", folder, name), *line = tr_contents(path);

    tr_strings_split(words, line, " ");
}

/* A quota and its period. No limit is "max" in version 2, and -1 in version 1. */
static double quota_of(const char *group)
{
    TR_AUTO(strings) words = {0};

    add_words(group, "cpu.max", &words);
    add_words(group, "cpu.cfs_quota_us", &words);
    add_words(group, "cpu.cfs_period_us", &words);

    double quota =
        words.count == 2 ? strtod(words.items[0], NULL) / strtod(words.items[1], NULL) : 0;

    return quota > 0 ? quota : INFINITY;
}

/* Every group above limits it too; and a container may have its own group mounted as the top. */
static double least_quota(const char *root, const char *hierarchy, char *group)
{
    double least = INFINITY;

    for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
        *slash = '\0';

        TR_AUTOFREE char *folder = tr_format("%s/sys/fs/cgroup%s%s", root, hierarchy, group);

        least = fmin(least, quota_of(folder));
    }
    return least;
}

double tr_cpu_quota(const char *root)
{
    TR_AUTOFREE char *path = tr_format("%s/proc/self/cgroup", root), *text = tr_contents(path);
    TR_AUTO(strings) lines = {0};
    double least = INFINITY;

    tr_strings_split(&lines, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *group = lines.items[i]; /* "NUMBER:CONTROLLERS:GROUP" */
        TR_AUTO(strings) controllers = {0};

        strsep(&group, ":");
        tr_strings_split(&controllers, strsep(&group, ":"), ",");
        if (group && (!controllers.count || tr_strings_has(&controllers, "cpu")))
            least = fmin(least, least_quota(root, controllers.count ? "/cpu" : "", group));
    }
    return least;
}
