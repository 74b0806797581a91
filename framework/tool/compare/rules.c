/* Parses and applies the gate's rules. */
#include "tool/compare/rules.h"

#include "base/glob.h"
#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <strings.h>

static bool check_metric(const char *metric, struct error *error)
{
    const char *dot = strchr(metric, '.');

    return (dot && dot > metric && dot[1] && !memchr(metric, '/', (size_t)(dot - metric))) ||
           TR_FAIL(error, "'%s' is not a metric, such as wall.time or user.ratio", metric);
}

/* A bare number is refused: 0.05 could mean 5% or 0.05%. */
static bool parse_limit(const char *text, double *limit, struct error *error)
{
    size_t length = strlen(text);
    bool percent = length > 0 && text[length - 1] == '%';
    TR_AUTOFREE char *number = tr_copy_bytes(text, length - percent);
    bool ok = tr_parse_number(tr_trim(number), limit) && *limit >= 0 && (percent || *limit == 0);

    *limit = ok ? *limit / 100 : INFINITY;
    return ok || strcasecmp(text, "off") == 0 ||
           TR_FAIL(error, "'%s' is not a percentage, such as 2%% or 0.5%%, or 'off'", text);
}

bool tr_rules_add_threshold(void *given, const char *text, struct error *error)
{
    struct rules *rules = given;
    TR_AUTOFREE char *copy = tr_copy(text);
    char *limit = strrchr(copy, '='), *glob = NULL;
    const char *metric = "";
    double fraction;

    if (limit) {
        *limit = '\0';
        glob = copy;
        metric = tr_trim(strsep(&glob, "@"));
        glob = glob ? tr_unquote(glob) : NULL;
    }

    bool ok = parse_limit(tr_trim(limit ? limit + 1 : copy), &fraction, error) &&
              (!*metric || check_metric(metric, error) ||
               TR_FAIL(error, "%s\n  a pattern for cases starts with @: '@%s=5%%'", error->text,
                       metric)) &&
              (!glob || *glob || TR_FAIL(error, "a pattern must follow the @"));

    if (ok)
        *TR_PUSH(rules->thresholds, rules->threshold_count) =
            (struct threshold){*metric ? tr_copy(metric) : NULL, tr_copy(glob), fraction};
    return ok;
}

static bool check_verdict(const char *word, struct error *error)
{
    const char *const *known = TR_WORDS("inconclusive", "removed", "output-changed", "added",
                                        "skipped", "improved", "failed", "regressed");

    return tr_is_among(word, known) ||
           tr_fail_unknown(error, "verdict", word, known,
                           "there are inconclusive, removed, output-changed, added, skipped, "
                           "improved and failed");
}

static bool add_list(struct strings *to, const char *list, const char *separators,
                     bool (*check)(const char *, struct error *), struct error *error)
{
    TR_AUTO(strings) words = {0};

    tr_strings_split(&words, list, separators);

    bool ok = words.count > 0 || TR_FAIL(error, "the list is empty");

    for (size_t i = 0; ok && i < words.count; i++)
        if ((ok = check(words.items[i], error)))
            tr_strings_add_once(to, words.items[i]);
    return ok;
}

bool tr_rules_add_metrics(void *given, const char *list, struct error *error)
{
    return add_list(&((struct rules *)given)->metrics, list, ",", check_metric, error);
}

bool tr_rules_add_fail_on(void *given, const char *list, struct error *error)
{
    return add_list(&((struct rules *)given)->fail_on, list, ", \t", check_verdict, error);
}

static bool check_allowance(const char *word, struct error *error)
{
    const char *const *known = TR_WORDS("output-changed", "skipped", "undecided");

    return tr_is_among(word, known) ||
           tr_fail_unknown(error, "allowance", word, known,
                           "there are output-changed, skipped and undecided");
}

bool tr_rules_add_allow(void *given, const char *list, struct error *error)
{
    return add_list(&((struct rules *)given)->allow, list, ", \t", check_allowance, error);
}

/* Quotes are removed only if one pair encloses the whole text. */
char *tr_unquote(char *text)
{
    size_t length = strlen(text = tr_trim(text));

    if (length < 2 || !strchr("'\"", text[0]) || strchr(text + 1, text[0]) != text + length - 1)
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

void tr_rules_quote_name(struct rules *rules, const char *name)
{
    for (size_t i = 0; i < rules->threshold_count; i++)
        if (rules->thresholds[i].glob)
            tr_glob_quote_name(&rules->thresholds[i].glob, name);
}

bool tr_rules_equal(const struct rules *a, const struct rules *b)
{
    bool equal =
        a->threshold_count == b->threshold_count && tr_strings_same_set(&a->metrics, &b->metrics) &&
        tr_strings_same_set(&a->fail_on, &b->fail_on) &&
        tr_strings_has(&a->allow, "output-changed") == tr_strings_has(&b->allow, "output-changed");

    for (size_t i = 0; equal && i < a->threshold_count; i++)
        equal = tr_same(a->thresholds[i].metric, b->thresholds[i].metric) &&
                tr_same(a->thresholds[i].glob, b->thresholds[i].glob) &&
                a->thresholds[i].limit == b->thresholds[i].limit;
    return equal;
}

static bool covers(const struct threshold *rule, const char *name)
{
    return !rule->glob || !name || tr_glob_matches(rule->glob, name);
}

double tr_rules_limit(const struct rules *rules, const char *name, const char *metric)
{
    for (size_t i = rules->threshold_count; i-- > 0;) {
        const struct threshold *rule = &rules->thresholds[i];

        if ((!rule->metric || tr_same(rule->metric, metric)) && covers(rule, name))
            return rule->limit;
    }
    return NAN;
}

void tr_rules_metrics(const struct rules *rules, const char *name, struct strings *metrics)
{
    tr_strings_merge(metrics, &rules->metrics);
    for (size_t i = 0; i < rules->threshold_count; i++) {
        const struct threshold *rule = &rules->thresholds[i];

        if (rule->metric && isfinite(rule->limit) && covers(rule, name))
            tr_strings_add_once(metrics, rule->metric);
    }
}

void tr_rules_free(struct rules *rules)
{
    for (size_t i = 0; i < rules->threshold_count; i++) {
        free(rules->thresholds[i].metric);
        free(rules->thresholds[i].glob);
    }
    free(rules->thresholds);
    tr_strings_free(&rules->metrics);
    tr_strings_free(&rules->fail_on);
    tr_strings_free(&rules->allow);
    *rules = (struct rules){0};
}
