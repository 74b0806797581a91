/* Collects and checks instruments. */
#include "worker/catalog.h"

#include "base/memory.h"
#include "base/text.h"

#include <dlfcn.h>
#include <string.h>

static const struct tare_instrument **linked;
static size_t linked_count;

void tare_register_instrument(const struct tare_instrument *instrument)
{
    *TR_PUSH(linked, linked_count) = instrument;
}

static bool add(struct catalog *catalog, const struct tare_instrument *given, int origin,
                struct error *error)
{
    if (!given || given->size == 0)
        return TR_FAIL(error, "an instrument lacks .size = sizeof(struct tare_instrument)");
    if (given->size != sizeof *given)
        return TR_FAIL(error, TR_OTHER_RELEASE);

    struct tare_instrument copy = *given;

    if (!copy.id || !*copy.id || copy.id[strspn(copy.id, "abcdefghijklmnopqrstuvwxyz0123456789-_")])
        return TR_FAIL(error,
                       "an instrument's id must be lower-case letters, digits, '-' and '_', "
                       "not '%s'",
                       copy.id ? copy.id : "");
    if (!copy.get_metric || !copy.start || !copy.stop || !copy.get_measurement)
        return TR_FAIL(error,
                       "the instrument '%s' needs get_metric, start, stop and get_measurement",
                       copy.id);

    bool taken = tr_same(copy.id, "user");

    for (size_t i = 0; i < catalog->count; i++)
        taken |= tr_same(catalog->items[i].instrument.id, copy.id);
    if (taken)
        return TR_FAIL(error, "the instrument id '%s' is taken", copy.id);
    *TR_PUSH(catalog->items, catalog->count) = (struct catalog_item){copy, origin};
    return true;
}

bool tr_catalog_init(struct catalog *catalog, const struct tare_instrument *const *built_in,
                     struct error *error)
{
    bool ok = true;

    *catalog = (struct catalog){0};
    for (size_t i = 0; ok && built_in[i]; i++)
        ok = add(catalog, built_in[i], BUILT_IN, error);
    for (size_t i = 0; ok && i < linked_count; i++)
        ok = add(catalog, linked[i], LINKED_IN, error);
    return ok;
}

bool tr_catalog_load(struct catalog *catalog, const char *plugin_path, struct error *error)
{
    /* Without a slash, dlopen would search the system's folders instead of this one. */
    TR_AUTOFREE char *path = tr_format("%s%s", strchr(plugin_path, '/') ? "" : "./", plugin_path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, "tare_plugin") : NULL;
    const struct tare_instrument *(*plugin)(size_t index);

    if (!library)
        return TR_FAIL(error, "can't load the plugin: %s", dlerror());
    if (!symbol)
        return TR_FAIL(error, "%s is not a plugin\n  add TARE_PLUGIN(your_instrument) to it",
                       plugin_path);
    memcpy(&plugin, &symbol, sizeof plugin);
    for (size_t i = 0; plugin(i); i++)
        if (!add(catalog, plugin(i), PLUGGED_IN, error))
            return TR_FAIL(error, "%s: %s", plugin_path, error->text);
    return true;
}

const struct tare_instrument *tr_catalog_find(const struct catalog *catalog, const char *id,
                                              struct error *error)
{
    TR_AUTO(strings) ids = {0};

    for (size_t i = 0; i < catalog->count; i++)
        if (tr_same(catalog->items[i].instrument.id, id))
            return &catalog->items[i].instrument;
    for (size_t i = 0; i < catalog->count; i++)
        tr_strings_add(&ids, catalog->items[i].instrument.id);

    TR_AUTOFREE char *all = tr_strings_join(&ids, ", ");
    TR_AUTOFREE char *otherwise = tr_format("there are %s", all);

    tr_fail_unknown(error, "instrument", id, TR_WORDS_OF(ids), otherwise);
    return NULL;
}

void tr_catalog_free(struct catalog *catalog)
{
    free(catalog->items);
    *catalog = (struct catalog){0};
}
