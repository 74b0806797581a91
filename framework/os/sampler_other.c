/* Sampling on systems that tare has none for. */
#include "os/sampler.h"

const char *tr_sampler_open(uint32_t period, struct error *error)
{
    (void)period;
    tr_error_set(error, "tare takes profiles only on Linux");
    return NULL;
}

void tr_sampler_close(void)
{
}

void tr_sampler_begin(void)
{
}

struct sample_batch tr_sampler_end(void)
{
    return (struct sample_batch){0};
}

void tr_sampler_count(enum counted counted)
{
    (void)counted;
}
