/* One call of a stand-in compiler: adds tare's flags, makes each object, and keeps records. */
#include "tool/sides/stand_in.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "os/facts.h"
#include "os/input.h"
#include "os/stamp.h"
#include "tool/sides/call.h"
#include "tool/sides/gbench.h"
#include "tool/sides/paths.h"
#include "tool/sides/products.h"
#include "tool/sides/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

struct stand_in {
    char *const *given;
    const char *site;
    char *folder, *real;
    struct strings facts;        /* its version, such as "gcc 12.2.0"; then what it can do */
    struct strings words, spelt; /* with tare's flags; the first has response files read in */
    struct call call;
    bool relative; /* its paths may be made so */
    struct error *error;
};

/* Asks the compiler once for each build. It maps paths from gcc 8 and clang 10 on, and a wrapper
 * may optimise unasked. The name is spelled as in <tare/build.h>. */
static void identify(struct stand_in *self)
{
    static const char script[] =
        "ask() { printf '#ifdef __clang__\\nclang __clang_version__\\n#else\\ngcc __VERSION__\\n"
        "#endif\\n#ifdef __OPTIMIZE__\\noptimises\\n#endif\\n' | \"$0\" \"$@\" -E -P -xc -; }\n"
        "{ { ask -fmacro-prefix-map=a=b && echo maps; } || ask; } | tr -d '\"' >\"$1.$$\"\n"
        "mv \"$1.$$\" \"$1\"";
    TR_AUTOFREE char *path = tr_format("%s.facts", self->real);

    if (!tr_exists(path, ""))
        tr_child_run(&(struct command){.words = TR_WORDS("sh", "-c", script, self->real, path)},
                     NULL);

    TR_AUTOFREE char *facts = tr_contents(path);

    tr_strings_split(&self->facts, facts, "\n");
    tr_strings_add(&self->facts, self->given[STAND_IN_NAME]);
}

/* The line tables come first, so that what the project states wins. Valgrind 3.19 can't read
 * clang's DWARF 5. A section for each function and variable lets the linker move them one by one.
 */
static void add_flags(struct stand_in *self)
{
    const char *const *last =
        TR_WORDS("-falign-functions=64", "-ffunction-sections", "-fdata-sections");
    TR_AUTO(strings) own = {0};
    struct call call;

    for (char *const *word = self->given + STAND_IN_WORDS; *word; word++)
        tr_add_argument(*word, &own);

    bool substituted = tr_gbench_substitute(self->site, self->folder, &own, &self->words);

    tr_call_parse(&own, &call);

    struct paths paths = {self->site, self->folder, self->given[STAND_IN_CASES], &call.sources};

    tr_strings_add_all(&self->words, TR_WORDS("-gdwarf-4", "-g1"));
    if (tr_strings_has(&self->facts, "maps")) {
        tr_map_paths(&paths, &self->words);
        self->relative = tr_may_be_relative(&paths);
    }
    tr_strings_add_all(&self->spelt, TR_WORDS_OF(self->words));
    tr_strings_add_all(&self->spelt, substituted
                                         ? TR_WORDS_OF(own)
                                         : (const char *const *)self->given + STAND_IN_WORDS);
    tr_strings_add_all(&self->spelt, last);
    tr_strings_add_all(&self->words, TR_WORDS_OF(own));
    tr_strings_add_all(&self->words, last);
    tr_call_parse(&self->words, &self->call);
    tr_call_free(&call);
}

/* The same on both sides. */
static uint64_t digest_of(const struct stand_in *self, const char *file)
{
    TR_AUTOFREE char *whole = tr_path(self->folder, file);
    TR_AUTOFREE char *name = tr_replaced(whole, self->site, "");

    return tr_hash_text(TR_HASH_START, name);
}

/* `rule` is the file in which the compiler listed what it read, or NULL. */
static bool record_call(const struct stand_in *self, const char *source, const char *output,
                        const char *rule)
{
    bool is_assembly =
        strrchr(source, '.') && tr_is_among(strrchr(source, '.'), TR_WORDS(".s", ".S"));
    TR_AUTOFREE char *flags =
        tr_code_flags(&self->call.options, tr_strings_has(&self->facts, "optimises"));
    TR_AUTOFREE char *whole = tr_path(self->folder, output), *first = tr_path(self->folder, source);
    TR_AUTOFREE char *path = tr_format("%s/calls/%016" PRIx64, self->site, digest_of(self, output));
    TR_AUTO(strings) record = {0};
    TR_AUTO(text) text = {0};

    tr_strings_add_all(&record,
                       TR_WORDS(whole, self->facts.items[0], is_assembly ? "" : flags, first));
    if (rule && tr_is_regular(rule) && tr_read_bytes(rule, SIZE_MAX, &text, NULL))
        tr_rule_files(text.data, self->folder, &record);
    tr_gbench_note_use(self->site, &record, whole);
    return tr_write_words(path, &record, self->error);
}

/* nvcc links temporary objects, and then deletes them. */
static bool keep_object(const struct stand_in *self, char **object)
{
    TR_AUTOFREE char *whole = tr_path(self->folder, *object);
    TR_AUTOFREE char *kept =
        tr_format("%s/objects/%016" PRIx64 ".o", self->site, digest_of(self, *object));
    TR_AUTOFREE char *path =
        tr_format("%s/calls/%016" PRIx64, self->site, digest_of(self, *object));
    TR_AUTO(strings) call = {0};
    bool ok = true;

    tr_read_words(path, &call);
    if (call.count) {
        tr_replace(&call.items[CALL_OUTPUT], kept);
        ok = tr_copy_file(whole, kept, self->error) && tr_write_words(path, &call, self->error);
        tr_replace(object, kept);
    }
    return ok;
}

/* The names sort by time. */
static bool record_link(const struct stand_in *self)
{
    TR_AUTOFREE char *path =
        tr_format("%s/links/%020.6f.%ld", self->site, tr_file_time(), (long)getpid());
    TR_AUTO(strings) record = {0};

    tr_strings_add_all(&record, TR_WORDS(self->folder, self->real));
    tr_strings_add_all(&record, TR_WORDS_OF(self->words));

    bool ok = true;

    for (size_t i = 2; ok && i < record.count; i++)
        ok = !tr_starts_with(tr_base_name(record.items[i]), "tmpxft_") ||
             tr_role_of(record.items[i]) != ROLE_OBJECT || keep_object(self, &record.items[i]);
    ok = ok && tr_write_words(path, &record, self->error);
    return ok;
}

/* ccache is told which compiler lies behind the script, and what -march=native stands for. With a
 * base folder it makes paths relative, and so finds what the other side has compiled. */
static void add_ccache_settings(const struct stand_in *self, struct strings *settings)
{
    uint64_t compiler = tr_hash_file(TR_HASH_START, self->real);

    for (size_t i = 0; i < self->call.options.count; i++) {
        struct facts facts =
            strstr(self->call.options.items[i], "=native") ? tr_machine_facts() : (struct facts){0};

        compiler = facts.cpu ? tr_hash_text(compiler, facts.cpu) : compiler;
        free(facts.cpu);
        free(facts.governor);
        free(facts.libc);
    }
    tr_strings_addf(settings, "CCACHE_COMPILERCHECK=string:%" PRIx64, compiler);
    tr_strings_addf(settings, "CCACHE_BASEDIR=%s", self->relative ? self->site : "");
}

/* Both sides build at once, so the second to reach a file waits, and then finds it in the cache.
 * The turn lasts until the descriptor is closed. */
static int await_turn(const struct stand_in *self, const char *target)
{
    TR_AUTOFREE char *path = tr_path(self->site, "../turns");
    int turns = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    struct flock byte = {
        .l_type = F_WRLCK, .l_start = (off_t)(digest_of(self, target) % INT32_MAX), .l_len = 1};

    if (turns >= 0)
        fcntl(turns, F_SETLKW, &byte);
    return turns;
}

static char *with_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(tr_base_name(path), '.');

    return tr_format("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

/* ccache doesn't see what the assembler includes. */
static bool make_object(const struct stand_in *self, const char *source, const char *target)
{
    const struct call *call = &self->call;
    TR_AUTOFREE char *ccache = tr_path(self->site, "ccache");
    TR_AUTOFREE char *rule = !call->lists_headers ? tr_format("%s/objects/%016" PRIx64 ".d",
                                                              self->site, digest_of(self, target))
                             : call->rule         ? tr_copy(call->rule)
                                                  : with_extension(target, ".d");
    bool cached = tr_exists(ccache, "") && !tr_file_holds(source, ".include");
    int turn = cached ? await_turn(self, target) : -1;
    TR_AUTO(strings) words = {0}, settings = {0};

    add_ccache_settings(self, &settings);
    tr_strings_add_all(&words, cached ? TR_WORDS(ccache, self->real) : TR_WORDS(self->real));
    tr_strings_add_all(&words, TR_WORDS_OF(call->options));
    tr_strings_add_all(&words, TR_WORDS("-c", source, "-o", target,
                                        call->lists_headers ? NULL : "-MD", "-MF", rule));

    bool ok = tr_child_pass(TR_WORDS_OF(words), TR_WORDS_OF(settings));

    if (turn >= 0)
        close(turn);
    ok = record_call(self, source, target, rule) && ok;
    return ok;
}

/* A call that compiles and links gets objects too, so that its link can be repeated cheaply. */
static char *target_of(const struct stand_in *self, const char *source, size_t number)
{
    const struct call *call = &self->call;

    if (call->compiles)
        return call->output ? tr_copy(call->output) : with_extension(tr_base_name(source), ".o");
    return tr_format("%s/objects/%016" PRIx64 "-%zu.o", self->site,
                     digest_of(self, call->output ? call->output : "a.out"), number);
}

/* The sources to make objects of, one by one; or NULL if the call is to run as it is. */
static const struct strings *sources_apart(const struct stand_in *self)
{
    const struct call *call = &self->call;
    const struct strings *inputs = call->sources.count ? &call->sources : &call->others;

    if (!inputs->count || tr_is_probe(self->folder) || tr_is_probe(inputs->items[0]) ||
        tr_below("/dev", inputs->items[0]) || tr_same(call->output, "-") ||
        (call->output && tr_below("/dev", call->output)))
        return NULL;
    if (call->compiles && call->output && call->sources.count + call->others.count == 1)
        return inputs;
    return call->plain && call->sources.count &&
                   (call->links || (!call->others.count && !call->output))
               ? inputs
               : NULL;
}

/* Puts each object in its source's place. */
static bool make_objects(struct stand_in *self, const struct strings *sources)
{
    bool ok = true;

    for (size_t i = 0, next = 0; ok && next < sources->count && i < self->words.count; i++) {
        const char *word = self->words.items[i];

        if (tr_takes_value(word) || tr_same(word, "-o")) {
            i++;
        } else if (tr_same(word, sources->items[next])) {
            TR_AUTOFREE char *target = target_of(self, word, next++);

            ok = make_object(self, word, target);
            tr_replace(&self->words.items[i], target);
        }
    }
    return ok;
}

static bool run(struct stand_in *self)
{
    const struct call *call = &self->call;
    const struct strings *sources = sources_apart(self);
    bool ok = !sources || make_objects(self, sources);

    if (!ok || (sources && call->compiles))
        return ok;

    TR_AUTO(strings) words = {0};

    tr_strings_add(&words, self->real);
    tr_strings_add_all(&words, sources ? TR_WORDS_OF(self->words) : TR_WORDS_OF(self->spelt));
    ok = tr_child_pass(TR_WORDS_OF(words), NULL) && (!call->links || record_link(self)) &&
         (sources || !call->sources.count || !call->output || !(call->links || call->compiles) ||
          record_call(self, call->sources.items[0], call->output, call->rule));
    return ok;
}

bool tr_stand_in(char *const *arguments, struct error *error)
{
    struct stand_in self = {arguments, arguments[STAND_IN_SITE], realpath(".", NULL),
                            .error = error};

    if (!self.folder)
        return TR_FAIL(error, "can't find the compiler's folder: %s", strerror(errno));
    self.real = tr_format("%s/real/%s", self.site, arguments[STAND_IN_NAME]);
    identify(&self);
    add_flags(&self);

    bool ok = run(&self);

    tr_call_free(&self.call);
    tr_strings_free(&self.spelt);
    tr_strings_free(&self.words);
    tr_strings_free(&self.facts);
    free(self.real);
    free(self.folder);
    return ok;
}
