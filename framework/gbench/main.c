/* The `main` of the tare-gbench-main library. */
#include <tare-gbench/benchmark/tare/runtime.h>

int main(int argc, char **argv)
{
    return tare_gbench_main(argc, argv);
}
