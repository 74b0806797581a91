/* The `main` of the tare-main library. */
#include <tare.h>

int main(int argc, char **argv)
{
    return tare_main(argc, argv);
}
