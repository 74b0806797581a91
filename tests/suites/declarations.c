/* One sound case, and the faulty declaration that the variable FAULT names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare.h>

static void body(tare_state *state)
{
    fputs("a body ran\n", stderr);
    TARE_LOOP(state) {
        tare_add_time(state, 1);
    }
}

static const tare_axis *axis_for(const char *fault)
{
    const tare_axis *thousand = TARE_RANGE("n", 1, 1000, 1), *one = TARE_ARGS(1);
    const tare_axis *four = TARE_PRODUCT(one, one, one, one);
    const struct {
        const char *fault;
        const tare_axis *axis;
    } axes[] = {
        {"empty-list", TARE_INTS("n", )},
        {"empty-range", TARE_PRODUCT(one, TARE_RANGE("n", 2, 1, 1))},
        {"empty-powers", TARE_POWERS("n", 8, 4, 2)},
        {"no-step", TARE_RANGE("n", 1, 2, 0)},
        {"no-factor", TARE_POWERS("n", 1, 8, 1)},
        {"null-string", TARE_STRINGS("s", "a", NULL)},
        {"null-axis", TARE_PRODUCT(one, NULL)},
        {"unequal-zip", TARE_ZIP(TARE_ARGS(1, 2), TARE_ARGS(1, 2, 3))},
        {"corpus", TARE_FILES("file", "corpus")},
        {"huge-product", TARE_PRODUCT(thousand, thousand)},
        {"huge-range", TARE_RANGE("n", INT64_MIN, INT64_MAX, 1)},
        {"overflowing-product", TARE_PRODUCT(thousand, thousand, thousand, thousand, thousand,
                                             thousand, thousand, thousand)},
        {"many-axes", TARE_PRODUCT(four, four, four, four, one)},
        {"repeated-value", TARE_ARGS(1, 1)},
        {"no-threads", TARE_THREADS(0)},
        {"two-thread-axes", TARE_PRODUCT(TARE_THREADS(1), TARE_THREADS(2))},
        {"short-fit", TARE_FIT(TARE_ARGS(1, 2))},
        {"text-fit", TARE_FIT(TARE_STRINGS("s", "a", "b", "c"))},
    };

    for (size_t i = 0; i < sizeof axes / sizeof *axes; i++)
        if (strcmp(axes[i].fault, fault) == 0)
            return axes[i].axis;
    return NULL;
}

TARE_REGISTER(declarations)
{
    const char *fault = getenv("FAULT");

    TARE_ADD("sound", body);
    if (!fault)
        return;
    if (axis_for(fault))
        TARE_ADD("faulty", body, .args = axis_for(fault));
    else if (strcmp(fault, "unknown-baseline") == 0)
        TARE_ADD("faulty", body, .baseline = "sond");
    else if (strcmp(fault, "other-arguments") == 0)
        TARE_ADD("faulty", body, .args = TARE_ARGS(1), .baseline = "sound");
    else if (strcmp(fault, "own-baseline") == 0)
        TARE_ADD("faulty", body, .baseline = "faulty");
    else if (strcmp(fault, "unknown-feature") == 0)
        TARE_ADD("faulty", body, .needs = "avx3");
    else if (strcmp(fault, "no-body") == 0)
        TARE_ADD("faulty", NULL);
}
