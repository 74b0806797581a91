/* How one side is built: the recipe, with what that side alone is given, and the tools. */
#ifndef TR_SIDES_SETTING_H
#define TR_SIDES_SETTING_H

#include "tool/sides/build.h"

/* What one side's build has and the other's lacks. */
struct variation {
    struct strings variables; /* NAME=VALUE */
    struct strings configure;
};

/* Starts zeroed. */
struct setting {
    const struct variation *variation;
    struct recipe recipe; /* it owns only `configure` */
    struct compilers compilers;
};

/* It does nothing to a setting that is open. */
void tr_setting_open(struct setting *setting, const struct recipe *shared,
                     const struct variation *variation);
void tr_setting_free(struct setting *setting);

/* Applies NAME=VALUE and NAME, as in struct command, to this process. Returns the list that undoes
 * it, which the second call applies and frees. */
struct strings tr_set_variables(const struct strings *variables);
void tr_restore_variables(struct strings *undoing);

/* Its words, for the caller to free; or NULL if it has none. */
char *tr_variation_text(const struct variation *variation);
void tr_variation_free(struct variation *variation);

#endif
