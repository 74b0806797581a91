/* Links a built program again in many layouts, with the project's shared libraries. */
#ifndef TR_SIDES_LAYOUTS_H
#define TR_SIDES_LAYOUTS_H

#include "base/error.h"
#include "base/text.h"

/* Starts zeroed. */
struct layouts {
    struct strings executables; /* absolute paths, each to be linked before it is used */
    bool by_file; /* the linker took no script, so only whole object files were moved */
    struct linking *linking;
};

struct layout_order {
    const char *records; /* the folder that the stand-in compilers filled */
    const char *program;
    const char *folder; /* for the layouts: new, or with some of the same build */
    size_t count;
    uint64_t seed;
    const char *const *settings; /* as in struct command; they must outlast the layouts */
};

/* Links the first layout, which shows that the links can be repeated. Free `layouts` either way. */
bool tr_layouts_open(const struct layout_order *order, struct layouts *layouts,
                     struct error *error);

/* For struct linker, given layouts->linking. It does nothing for a layout that is there. */
bool tr_layout_link(void *linking, size_t layout, struct error *error);
void tr_layouts_free(struct layouts *layouts);

#endif
