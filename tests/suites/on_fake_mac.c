/* Cases for the kperf instrument, on the fake library that FAKE_KPERF names. */
#include "builtin.h"
#include "kperf/kperf.h"

#include <signal.h>
#include <stdlib.h>
#include <tare.h>

static void (*work)(void);

BENCHMARK(crash)
{
    TARE_LOOP(state) {
        raise(SIGKILL);
    }
}

BENCHMARK(work)
{
    TARE_LOOP(state) {
        work();
    }
}

int main(int argc, char **argv)
{
    const char *library = getenv("FAKE_KPERF");
    const struct wanted_symbol symbols[] = {{"fake_mac_work", &work}, {NULL, NULL}};
    static struct kperf_platform platform;
    static struct tare_instrument instrument;

    if (!library || !tr_load_symbols(library, symbols))
        return 2;
    platform = (struct kperf_platform){library, library, library, false};
    instrument = tr_kperf_instrument;
    instrument.id = "fake";
    instrument.context = &platform;
    tare_register_instrument(&instrument);
    return tare_main(argc, argv);
}
