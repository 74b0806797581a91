/* Joins the recipe that the sides share with one side's variation. */
#include "tool/sides/setting.h"

#include "base/memory.h"

#include <string.h>

void tr_setting_open(struct setting *setting, const struct recipe *shared,
                     const struct variation *variation)
{
    if (setting->variation)
        return;
    *setting = (struct setting){.variation = variation, .recipe = *shared};
    setting->recipe.configure = (struct strings){0};
    tr_strings_add_all(&setting->recipe.configure, TR_WORDS_OF(shared->configure));
    tr_strings_add_all(&setting->recipe.configure, TR_WORDS_OF(variation->configure));

    struct strings undoing = tr_set_variables(&variation->variables);

    tr_compilers_find(&setting->compilers);
    tr_restore_variables(&undoing);
}

void tr_setting_free(struct setting *setting)
{
    tr_strings_free(&setting->recipe.configure);
    tr_compilers_free(&setting->compilers);
}

static void apply(const struct strings *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        const char *variable = variables->items[i], *equals = strchr(variable, '=');
        TR_AUTOFREE char *name = tr_copy_bytes(variable, strcspn(variable, "="));

        if (equals)
            setenv(name, equals + 1, 1);
        else
            unsetenv(name);
    }
}

struct strings tr_set_variables(const struct strings *variables)
{
    struct strings undoing = {0};

    for (size_t i = 0; i < variables->count; i++) {
        TR_AUTOFREE char *name =
            tr_copy_bytes(variables->items[i], strcspn(variables->items[i], "="));
        const char *value = getenv(name);

        tr_strings_addf(&undoing, "%s%s%s", name, value ? "=" : "", value ? value : "");
    }
    apply(variables);
    return undoing;
}

void tr_restore_variables(struct strings *undoing)
{
    apply(undoing);
    tr_strings_free(undoing);
}

char *tr_variation_text(const struct variation *variation)
{
    TR_AUTO(strings) words = {0};

    tr_strings_add_all(&words, TR_WORDS_OF(variation->variables));
    tr_strings_add_all(&words, TR_WORDS_OF(variation->configure));
    return words.count ? tr_strings_join(&words, ", ") : NULL;
}

void tr_variation_free(struct variation *variation)
{
    tr_strings_free(&variation->variables);
    tr_strings_free(&variation->configure);
}
