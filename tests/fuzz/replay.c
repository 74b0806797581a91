/* Runs a fuzz target once on each file in a folder, without libFuzzer. */
#include "fuzz.h"

#include "base/memory.h"
#include "os/input.h"

#include <dirent.h>

static void replay(const char *path)
{
    struct text bytes;
    struct error error;

    fprintf(stderr, "%s\n", path);
    REQUIRE(tr_read_bytes(path, 1 << 24, &bytes, &error));

    /* Of the exact size, so that a sanitizer sees a read past its end. */
    uint8_t *exact = tr_resize(bytes.data, bytes.length, 1);

    LLVMFuzzerTestOneInput(exact, bytes.length);
    free(exact);
}

int main(int argc, char **argv)
{
    DIR *folder = argc == 2 ? opendir(argv[1]) : NULL;
    size_t count = 0;

    REQUIRE(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;

        char *path = tr_format("%s/%s", argv[1], entry->d_name);

        replay(path);
        free(path);
        count++;
    }
    closedir(folder);
    REQUIRE(count > 0);
    return 0;
}
