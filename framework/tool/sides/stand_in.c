/* One call of a stand-in compiler: adds tare's flags, makes each object, and keeps records. */
#include "tool/sides/stand_in.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "os/input.h"
#include "os/stamp.h"
#include "tool/sides/call.h"
#include "tool/sides/compilers.h"
#include "tool/sides/gbench.h"
#include "tool/sides/objects.h"
#include "tool/sides/paths.h"
#include "tool/sides/products.h"
#include "tool/sides/tree.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct stand_in {
    char *const *given;
    const char *site;
    char *folder, *real;
    char *version;               /* such as "gcc 12.2.0" */
    struct strings words, spelt; /* with tare's flags; the first has response files read in */
    struct call call;
    bool delegated;
    struct error *error;
};

/* Asks the compiler once for each build. Returns whether it can map paths, as gcc 8 and clang 10
 * can. The name is spelled as in <tare/build.h>. */
static bool identify(struct stand_in *self)
{
    static const char script[] =
        "ask() { printf '#ifdef __clang__\\nclang __clang_version__\\n#else\\ngcc __VERSION__\\n"
        "#endif\\n' | \"$0\" \"$@\" -E -P -xc -; }\n"
        "{ { ask -fmacro-prefix-map=a=b && echo maps; } || ask; } | tr -d '\"' >\"$1.$$\"\n"
        "mv \"$1.$$\" \"$1\"";
    char *path = tr_format("%s.facts", self->real);
    struct strings lines = {0};
    struct text text = {0};
    struct error ignored;

    if (!tr_exists(path, ""))
        tr_child_run(&(struct command){.words = TR_WORDS("sh", "-c", script, self->real, path)},
                     NULL);
    if (tr_read_bytes(path, 4096, &text, &ignored))
        tr_strings_split(&lines, text.data, "\n");
    self->version = tr_copy(lines.count ? lines.items[0] : self->given[STAND_IN_NAME]);

    bool maps = tr_strings_has(&lines, "maps");

    tr_strings_free(&lines);
    tr_text_free(&text);
    free(path);
    return maps;
}

static void add_expanded(const char *word, struct strings *words)
{
    struct command splitting = {
        .words = TR_WORDS("sh", "-c", "xargs printf '%s\\0' <\"$0\"", word + (*word == '@'))};
    struct text out = {0};

    if (*word == '@' && tr_is_regular(word + 1) && tr_child_run(&splitting, &out))
        tr_split_words(&out, words);
    else
        tr_strings_add(words, word);
    tr_text_free(&out);
}

/* The level and the line tables come first, so that what the project states wins. Valgrind 3.19
 * can't read clang's DWARF 5. A section for each function and variable lets the linker move them
 * one by one. */
static void add_flags(struct stand_in *self)
{
    const char *const *last =
        TR_WORDS("-falign-functions=64", "-ffunction-sections", "-fdata-sections");
    const char *ccache = self->given[STAND_IN_CCACHE];
    struct strings own = {0};
    struct call call;

    for (char *const *word = self->given + STAND_IN_WORDS; *word; word++)
        add_expanded(*word, &own);

    bool substituted = tr_gbench_substitute(self->site, self->folder, &own, &self->words);

    tr_call_parse(&own, &call);

    struct paths paths = {self->site, self->folder, self->given[STAND_IN_CASES], &call.sources};
    bool maps = identify(self);

    tr_strings_add_all(&self->words, TR_WORDS("-O2", "-gdwarf-4", "-g1"));
    if (maps)
        tr_map_paths(&paths, &self->words);
    self->delegated =
        maps && tr_may_be_relative(&paths) &&
        (tr_same(ccache, "always") || (tr_same(ccache, "if-asked") && getenv("TARE_CCACHE")));
    tr_strings_add_all(&self->spelt, TR_WORDS_OF(self->words));
    tr_strings_add_all(&self->spelt, substituted
                                         ? TR_WORDS_OF(own)
                                         : (const char *const *)self->given + STAND_IN_WORDS);
    tr_strings_add_all(&self->spelt, last);
    tr_strings_add_all(&self->words, TR_WORDS_OF(own));
    tr_strings_add_all(&self->words, last);
    tr_call_parse(&self->words, &self->call);
    tr_call_free(&call);
    tr_strings_free(&own);
}

static uint64_t digest_of(const struct strings *words)
{
    uint64_t hash = TR_HASH_START;

    for (size_t i = 0; i < words->count; i++)
        hash = tr_hash_text(hash, words->items[i]);
    return hash;
}

/* `output` may be NULL. The flags are recorded only if it `compiled` something. */
static bool record_call(const struct stand_in *self, const char *output, bool compiled,
                        const struct strings *reads)
{
    char *whole = output ? tr_path(self->folder, output) : tr_copy("");
    char *flags = compiled ? tr_code_flags(&self->call.options) : tr_copy("");
    struct strings record = {0};

    tr_strings_add_all(&record, TR_WORDS(whole, self->version, flags));
    tr_strings_add_all(&record, TR_WORDS_OF(*reads));
    tr_gbench_note_reads(self->site, reads);

    char *path =
        tr_format("%s/calls/%016" PRIx64, self->site,
                  output ? tr_hash(TR_HASH_START, whole, strlen(whole)) : digest_of(&record));
    bool ok = tr_write_words(path, &record, self->error);

    free(path);
    tr_strings_free(&record);
    free(flags);
    free(whole);
    return ok;
}

/* The names sort by time. */
static bool record_link(const struct stand_in *self)
{
    char *path = tr_format("%s/links/%020.6f.%ld", self->site, tr_file_time(), (long)getpid());
    struct strings record = {0};

    tr_strings_add_all(&record, TR_WORDS(self->folder, self->real));
    tr_strings_add_all(&record, TR_WORDS_OF(self->words));

    bool ok = tr_write_words(path, &record, self->error);

    tr_strings_free(&record);
    free(path);
    return ok;
}

/* For a call that is left as it is. A compiler writes one list of headers, and the build may want
 * that, so this takes a run of its own. It leaves pipes unread. */
static bool record_whole(const struct stand_in *self, bool compiles)
{
    const struct call *call = &self->call;
    struct strings words = {0}, reads = {0};
    struct text rule = {0};

    tr_strings_add(&words, self->real);
    tr_add_unlisted(&call->options, &words);
    tr_strings_add_all(&words, TR_WORDS_OF(call->sources));
    for (size_t i = 0; i < call->others.count; i++)
        if (!tr_below("/dev", call->others.items[i]))
            tr_strings_add(&words, call->others.items[i]);
    tr_strings_add_all(&words, TR_WORDS("-M", "-MF", "-"));
    if (compiles) {
        tr_child_run(&(struct command){.words = TR_WORDS_OF(words)}, &rule);
        tr_rule_files(rule.data, self->folder, &reads);
    }
    tr_named_files(&self->words, self->folder, &reads);

    bool ok = record_call(self, call->output, compiles, &reads);

    tr_text_free(&rule);
    tr_strings_free(&reads);
    tr_strings_free(&words);
    return ok;
}

static char *with_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(tr_base_name(path), '.');

    return tr_format("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

/* A call that compiles and links gets objects too, so that its link can be repeated cheaply. */
static char *target_of(const struct stand_in *self, size_t source)
{
    const struct call *call = &self->call;

    if (call->compiles)
        return call->output ? tr_copy(call->output)
                            : with_extension(tr_base_name(call->sources.items[source]), ".o");

    char *output = tr_path(self->folder, call->output ? call->output : "a.out");
    char *name = tr_replaced(output, self->site, "");
    char *target = tr_format("%s/objects/%016" PRIx64 "-%zu.o", self->site,
                             tr_hash(TR_HASH_START, name, strlen(name)), source);

    free(name);
    free(output);
    return target;
}

static bool make_object(const struct stand_in *self, const char *source, const char *target,
                        struct text *messages)
{
    const struct call *call = &self->call;
    const char *store = self->given[STAND_IN_STORE];
    char *object = tr_path(self->folder, target);
    char *rule = call->rule ? tr_path(self->folder, call->rule) : with_extension(object, ".d");
    struct strings words = {0}, reads = {0};

    tr_strings_add_all(&words, TR_WORDS_OF(call->options));
    tr_strings_add(&words, source);

    struct compile compile = {.store = *store ? store : NULL,
                              .site = self->site,
                              .tools = self->given[STAND_IN_TOOLS],
                              .shape = self->given[STAND_IN_SHAPE],
                              .folder = self->folder,
                              .compiler = self->real,
                              .words = &words,
                              .target = target,
                              .object = object,
                              .rule = call->lists_headers ? rule : NULL,
                              .delegated = self->delegated};
    bool ok = tr_compile(&compile, &reads, messages) && record_call(self, target, true, &reads);

    tr_strings_free(&reads);
    tr_strings_free(&words);
    free(rule);
    free(object);
    return ok;
}

static bool can_split(const struct stand_in *self)
{
    const struct call *call = &self->call;

    if (!call->plain || !call->sources.count || tr_is_probe(self->folder) ||
        tr_is_probe(call->sources.items[0]) || tr_same(call->output, "-") ||
        (call->output && tr_below("/dev", call->output)))
        return false;
    return call->links ? !call->lists_headers
                       : !call->others.count &&
                             (call->sources.count == 1 || (!call->output && !call->rule));
}

/* Makes an object of each source, and puts them in the sources' place. If one fails, the build's
 * own command runs and says why. */
static bool split(struct stand_in *self, struct text *messages)
{
    const struct strings *sources = &self->call.sources;
    struct strings targets = {0};
    bool ok = can_split(self);

    for (size_t i = 0; ok && i < sources->count; i++) {
        char *target = target_of(self, i);

        ok = make_object(self, sources->items[i], target, messages);
        tr_strings_add(&targets, target);
        free(target);
    }
    for (size_t i = 0, next = 0; ok && next < sources->count && i < self->words.count; i++) {
        const char *word = self->words.items[i];

        if (tr_takes_value(word) || tr_same(word, "-o"))
            i++;
        else if (tr_same(word, sources->items[next]))
            tr_replace(&self->words.items[i], targets.items[next++]);
    }
    if (!ok)
        tr_text_free(messages);
    tr_strings_free(&targets);
    return ok;
}

/* A header that is precompiled has no -c, and is of no known kind. */
static bool reads_sources(const struct call *call)
{
    bool reads = !call->links || call->sources.count;

    for (size_t i = 0; !reads && i < call->others.count; i++)
        reads = tr_is_regular(call->others.items[i]) &&
                tr_file_kind(call->others.items[i]) == FILE_OTHER;
    return reads;
}

static bool adopt(char *const *given, struct strings *rest, struct error *error)
{
    const char *path = given[STAND_IN_WORDS], *words = path ? given[STAND_IN_WORDS + 1] : NULL;
    struct installation installation = {
        given[STAND_IN_SITE], given[STAND_IN_CASES],
        .sharing = {given[STAND_IN_STORE], given[STAND_IN_TOOLS], given[STAND_IN_SHAPE]}};

    if (!path)
        return TR_FAIL(error, TR_ADOPTER " takes the path of a compiler");

    char *stand_in = tr_compilers_adopt(&installation, path, words ? words : "", error);

    if (!stand_in)
        return false;
    tr_strings_add_all(rest, TR_WORDS("printf", "%s", stand_in));
    free(stand_in);
    return true;
}

bool tr_stand_in(char *const *arguments, struct strings *rest, struct text *messages,
                 struct error *error)
{
    if (tr_same(arguments[STAND_IN_NAME], TR_ADOPTER))
        return adopt(arguments, rest, error);

    struct stand_in self = {arguments, arguments[STAND_IN_SITE], realpath(".", NULL),
                            .error = error};

    if (!self.folder)
        return TR_FAIL(error, "can't find the compiler's folder: %s", strerror(errno));
    self.real = tr_format("%s/real/%s", self.site, arguments[STAND_IN_NAME]);
    add_flags(&self);
    /* With it ccache makes paths relative, and so finds what the other side has compiled. */
    if (self.delegated)
        setenv("CCACHE_BASEDIR", self.site, 1);

    bool made = split(&self, messages), done = made && !self.call.links;
    bool ok = done || (record_whole(&self, !made && reads_sources(&self.call)) &&
                       (!self.call.links || record_link(&self)));

    if (ok && !done) {
        tr_strings_add(rest, self.real);
        tr_strings_add_all(rest, made ? TR_WORDS_OF(self.words) : TR_WORDS_OF(self.spelt));
    }
    tr_call_free(&self.call);
    tr_strings_free(&self.spelt);
    tr_strings_free(&self.words);
    free(self.version);
    free(self.real);
    free(self.folder);
    return ok;
}
