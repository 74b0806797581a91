/* Passes every kind of value through TARE_KEEP, as C and as C++, and prints each check that fails.
 * test_headers.py compiles it with each compiler and level of optimisation. */
#include <stdio.h>
#include <string.h>
#include <tare/barrier.h>

static int failures, calls;

#define CHECK(truth) (void)((truth) || (++failures, printf("line %d: %s\n", __LINE__, #truth)))

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` begins declarations */
#define CHECK_INTACT(type, value)                                                                  \
    do {                                                                                           \
        type variable = (value);                                                                   \
        type const constant = (value);                                                             \
        type volatile shaky = (value);                                                             \
        TARE_KEEP(variable);                                                                       \
        TARE_KEEP(constant);                                                                       \
        TARE_KEEP(shaky);                                                                          \
        TARE_KEEP((type)(value));                                                                  \
        CHECK(variable == (value) && constant == (value) && shaky == (value));                     \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

/* If the compiler still knew the value, it could do the work on it at compile time. */
#define CHECK_FORGOTTEN(declaration, name, element)                                                \
    do {                                                                                           \
        declaration;                                                                               \
        TARE_KEEP(name);                                                                           \
        CHECK(!__builtin_constant_p(element) && (element) == 7);                                   \
    } while (0)

enum colour { RED, GREEN };
typedef float four_floats __attribute__((vector_size(16)));
typedef const char *text;
__extension__ typedef unsigned __int128 wide;

struct pair {
    int first;
    double second;
};

struct flags {
    unsigned low : 3, high : 5;
};

static struct big {
    char bytes[4 << 20];
} big, bigs[2];

static struct holder {
    struct big inner;
} holder;

static int next_number(void)
{
    return ++calls;
}

static struct pair next_pair(void)
{
    struct pair pair = {++calls, 0.5};

    return pair;
}

static void scalars(void)
{
    static const char word[] = "word";

    CHECK_INTACT(bool, true);
    CHECK_INTACT(signed char, -3);
    CHECK_INTACT(short, -300);
    CHECK_INTACT(int, -70000);
    CHECK_INTACT(uint64_t, UINT64_MAX - 1);
    CHECK_INTACT(wide, (wide)3 << 100);
    CHECK_INTACT(enum colour, GREEN);
    CHECK_INTACT(float, 1.25f);
    CHECK_INTACT(double, 0x1.123456789abcdp-3);
    CHECK_INTACT(long double, 1 + 0x1p-50L);
    CHECK_INTACT(text, &word[1]);
    CHECK_INTACT(text __restrict, &word[2]);
}

static void aggregates(void)
{
    char three[3] = {'a', 'b', 'c'};
    const char fixed[3] = {'d', 'e', 'f'};
    struct pair pair = {1, 2.5}, *pointer = &pair;
    const struct pair constant = {3, 4.5};
    four_floats lanes = {1, 2, 3, 4};

    TARE_KEEP(three);
    TARE_KEEP(three[1]);
    TARE_KEEP(fixed);
    TARE_KEEP(pair);
    TARE_KEEP(pair.second);
    TARE_KEEP(pointer->first);
    TARE_KEEP(*pointer);
    TARE_KEEP(constant);
    TARE_KEEP(constant.first);
    TARE_KEEP(lanes);
    TARE_KEEP(lanes + lanes);
    CHECK(memcmp(three, "abc", 3) == 0 && memcmp(fixed, "def", 3) == 0);
    CHECK(pair.first == 1 && pair.second == 2.5 && constant.first == 3);
    CHECK(lanes[0] == 1 && lanes[3] == 4);
}

/* The test limits the size of a stack frame, so a copy of any of these would not compile. */
static void large_objects(void)
{
    const struct big *view = &big;
    struct holder *held = &holder;

    big.bytes[sizeof big - 1] = 9;
    TARE_KEEP(big);
    TARE_KEEP(big.bytes);
    TARE_KEEP(*view);
    TARE_KEEP(bigs);
    TARE_KEEP(bigs[1]);
    TARE_KEEP(held->inner);
    CHECK(big.bytes[sizeof big - 1] == 9);
}

static void rvalues(void)
{
    struct flags flags = {5, 17};
    int number = 4, numbers[2] = {0, 0}, *cursor = numbers;

    TARE_KEEP(42);
    TARE_KEEP(1.5);
    TARE_KEEP('c');
    TARE_KEEP("text");
    TARE_KEEP(GREEN);
    TARE_KEEP(sizeof number);
    TARE_KEEP(&number);
    TARE_KEEP(number * 3 + 1);
    TARE_KEEP((double)number);
    TARE_KEEP(number > 2 ? 1.0f : 2.0f);
    TARE_KEEP(+flags.high);
    TARE_KEEP(next_number);
    TARE_KEEP(next_number());
    TARE_KEEP(next_pair());
    TARE_KEEP(next_pair().first);
    TARE_KEEP(number++);
    TARE_KEEP(*cursor++);
    CHECK(calls == 3 && number == 5 && cursor == &numbers[1] && flags.low == 5);
}

static void forgetting(void)
{
    CHECK_FORGOTTEN(int x = 7, x, x);
    CHECK_FORGOTTEN(float x = 7, x, x);
    CHECK_FORGOTTEN(double x = 7, x, x);
    CHECK_FORGOTTEN(long double x = 7, x, x);
    CHECK_FORGOTTEN(char x[3] = {7}, x, x[0]);
    CHECK_FORGOTTEN(struct pair x; x.first = 7, x, x.first);
    CHECK_FORGOTTEN(struct pair x; x.first = 7, x.first, x.first);
    CHECK_FORGOTTEN(int y = 7; int *__restrict x = &y, x, *x);
#ifdef __cplusplus
    CHECK_FORGOTTEN(int x[2] = {7}, x[0], x[0]);
    CHECK_FORGOTTEN(struct pair y; y.first = 7; struct pair *x = &y, x->first, y.first);
    CHECK_FORGOTTEN(int y = 7; int &x = y, x, y);
#endif
}

int main(void)
{
    scalars();
    aggregates();
    large_objects();
    rvalues();
    forgetting();
    return failures;
}
