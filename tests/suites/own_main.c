/* A program with its own main, which takes an argument of its own and the user's locale. */
#include <locale.h>
#include <stdio.h>
#include <tare.h>

static void body(tare_state *state)
{
    TARE_LOOP(state) {
        tare_add_time(state, 2.5);
    }
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    if (argc < 2)
        return 9;
    TARE_ADD(argv[1], body);

    int code = tare_main(argc - 1, argv + 1);

    fputs("after tare_main\n", stderr);
    return code;
}
