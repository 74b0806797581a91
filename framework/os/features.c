/* Asks the CPU what it can do. */
#include "os/features.h"

#include "base/memory.h"
#include "base/text.h"

#include <strings.h>

/* Where a feature's bit is: a CPUID leaf and register, or one of Linux's two Arm words. */
enum word { LEAF1_ECX, LEAF1_EDX, LEAF7_EBX, LEAF7_ECX, HWCAP, HWCAP2 };

/* The register state that the system must save for an x86 feature, as bits of XCR0. */
enum { YMM = 0x06, ZMM = 0xe6 };

static const struct feature {
    const char *name;
    enum word word;
    unsigned bit, state;
    const char *sysctl; /* on Apple silicon */
} features[] = {
    {"sse2", LEAF1_EDX, 26, 0, NULL},
    {"sse3", LEAF1_ECX, 0, 0, NULL},
    {"ssse3", LEAF1_ECX, 9, 0, NULL},
    {"sse4.1", LEAF1_ECX, 19, 0, NULL},
    {"sse4.2", LEAF1_ECX, 20, 0, NULL},
    {"popcnt", LEAF1_ECX, 23, 0, NULL},
    {"pclmul", LEAF1_ECX, 1, 0, NULL},
    {"aes", LEAF1_ECX, 25, 0, NULL},
    {"avx", LEAF1_ECX, 28, YMM, NULL},
    {"fma", LEAF1_ECX, 12, YMM, NULL},
    {"f16c", LEAF1_ECX, 29, YMM, NULL},
    {"bmi", LEAF7_EBX, 3, 0, NULL},
    {"bmi2", LEAF7_EBX, 8, 0, NULL},
    {"sha", LEAF7_EBX, 29, 0, NULL},
    {"avx2", LEAF7_EBX, 5, YMM, NULL},
    {"avx512f", LEAF7_EBX, 16, ZMM, NULL},
    {"avx512dq", LEAF7_EBX, 17, ZMM, NULL},
    {"avx512cd", LEAF7_EBX, 28, ZMM, NULL},
    {"avx512bw", LEAF7_EBX, 30, ZMM, NULL},
    {"avx512vl", LEAF7_EBX, 31, ZMM, NULL},
    {"avx512vbmi", LEAF7_ECX, 1, ZMM, NULL},
    {"avx512vbmi2", LEAF7_ECX, 6, ZMM, NULL},
    {"avx512vnni", LEAF7_ECX, 11, ZMM, NULL},
    {"gfni", LEAF7_ECX, 8, 0, NULL},
    {"vaes", LEAF7_ECX, 9, YMM, NULL},
    {"neon", HWCAP, 1, 0, "hw.optional.neon"},
    {"aes", HWCAP, 3, 0, "hw.optional.arm.FEAT_AES"},
    {"sha2", HWCAP, 6, 0, "hw.optional.arm.FEAT_SHA256"},
    {"crc32", HWCAP, 7, 0, "hw.optional.armv8_crc32"},
    {"dotprod", HWCAP, 20, 0, "hw.optional.arm.FEAT_DotProd"},
    {"sve", HWCAP, 22, 0, NULL},
    {"sve2", HWCAP2, 1, 0, NULL},
    {"i8mm", HWCAP2, 13, 0, "hw.optional.arm.FEAT_I8MM"},
};

#ifdef __APPLE__
#include <sys/sysctl.h>

static bool system_has(const char *name)
{
    int value = 0;
    size_t size = sizeof value;

    return name && sysctlbyname(name, &value, &size, NULL, 0) == 0 && value;
}
#endif

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

static bool present(const struct feature *feature)
{
    enum { OSXSAVE = 27 };
    unsigned words[HWCAP2 + 1] = {0}, unused, saved = 0;

    __get_cpuid(1, &unused, &unused, &words[LEAF1_ECX], &words[LEAF1_EDX]);
    __get_cpuid_count(7, 0, &unused, &words[LEAF7_EBX], &words[LEAF7_ECX], &unused);
    if (words[LEAF1_ECX] >> OSXSAVE & 1)
        __asm__("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
#ifdef __APPLE__
    /* macOS turns that state on for a thread only at its first AVX-512 instruction. */
    if (feature->state == ZMM && system_has("hw.optional.avx512f"))
        saved |= ZMM;
#endif
    return (words[feature->word] >> feature->bit & 1) && (saved & feature->state) == feature->state;
}
#elif defined(__aarch64__) && defined(__APPLE__)
static bool present(const struct feature *feature)
{
    return system_has(feature->sysctl);
}
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

static bool present(const struct feature *feature)
{
    return feature->word >= HWCAP &&
           (getauxval(feature->word == HWCAP ? AT_HWCAP : AT_HWCAP2) >> feature->bit & 1);
}
#else
static bool present(const struct feature *feature)
{
    (void)feature;
    return false;
}
#endif

/* The feature's own spelling, or NULL if it is unknown. */
static const char *look_up(const char *name, bool *has)
{
    const char *spelling = NULL;

    for (size_t i = 0; i < TR_COUNT(features); i++) {
        if (strcasecmp(features[i].name, name) == 0) {
            spelling = features[i].name;
            if (has)
                *has |= present(&features[i]);
        }
    }
    return spelling;
}

bool tr_features_known(const char *list, struct error *error)
{
    TR_AUTO(strings) names = {0};
    bool ok = true;

    tr_strings_split(&names, list, ", ");
    for (size_t i = 0; ok && i < names.count; i++) {
        if (look_up(names.items[i], NULL))
            continue;
        ok = TR_FAIL(error, "unknown CPU feature '%s'\n  the known ones are:", names.items[i]);
        for (size_t j = 0; j < TR_COUNT(features); j++)
            tr_error_set(error, "%s %s", error->text, features[j].name);
    }
    return ok;
}

const char *tr_feature_lacking(const char *list)
{
    TR_AUTO(strings) names = {0};
    const char *lacking = NULL;

    tr_strings_split(&names, list, ", ");
    for (size_t i = 0; !lacking && i < names.count; i++) {
        bool has = false;
        const char *spelling = look_up(names.items[i], &has);

        lacking = has ? NULL : spelling;
    }
    return lacking;
}

char *tr_features_beyond(const char *list)
{
    TR_AUTO(strings) names = {0};
    struct text others = {0};

    tr_strings_split(&names, list, ", ");
    for (size_t i = 0; i < TR_COUNT(features); i++)
        if (present(&features[i]) && !tr_strings_has(&names, features[i].name))
            tr_text_add_item(&others, ", ", "%s", features[i].name);
    return others.data;
}
