/* The calls that declare a case's results. They copy only in the checking pass. */
#include "worker/state.h"

#include "base/index.h"
#include "base/memory.h"

#include <math.h>

void tr_outputs_capture(tare_state *state)
{
    for (size_t i = 0; i < state->output_count; i++)
        if (!state->outputs[i].copy)
            state->outputs[i].copy =
                tr_copy_bytes(state->outputs[i].source, state->outputs[i].size);
}

static void declare(tare_state *state, const void *source, size_t count, size_t width,
                    double tolerance)
{
    enum { LARGEST = 1 << 30 };

    state->declared_output = true;
    if (!state->job->checking)
        return;
    if ((!source && count) || count > LARGEST / (width ? width : 1)) {
        tare_fail(state, "tare_output: the output is NULL, or over the limit of 1 GiB");
        return;
    }
    if (!(tolerance >= 0 && isfinite(tolerance))) {
        tare_fail(state, "tare_output: the tolerance must be 0 or more");
        return;
    }

    struct output *output = TR_PUSH(state->outputs, state->output_count);

    *output = (struct output){source, NULL, count * (width ? width : 1), width, tolerance};
    if (state->stage > BEFORE_LOOP)
        output->copy = tr_copy_bytes(source, output->size);
}

void tare_output(tare_state *state, const void *bytes, size_t size)
{
    declare(state, bytes, size, 0, 0);
}

void tare_output_floats(tare_state *state, const float *values, size_t count, double tolerance)
{
    declare(state, values, count, sizeof *values, tolerance);
}

void tare_output_doubles(tare_state *state, const double *values, size_t count, double tolerance)
{
    declare(state, values, count, sizeof *values, tolerance);
}

static void put_data(struct channel *channel, const unsigned char *bytes, size_t size)
{
    enum { CHUNK = 4096 };
    char hex[2 * CHUNK + 1];

    for (size_t at = 0; at < size;) {
        size_t length = 0;

        for (; at < size && length + 1 < sizeof hex; at++) {
            hex[length++] = "0123456789abcdef"[bytes[at] >> 4];
            hex[length++] = "0123456789abcdef"[bytes[at] & 15];
        }
        hex[length] = '\0';
        tr_put(channel, "data");
        tr_put_text(channel, "hex", hex);
        tr_channel_flush(channel);
    }
}

void tr_outputs_put(struct job *job, bool with_data)
{
    for (tare_state *state = job->states; state < job->states + job->team.size; state++) {
        for (size_t i = 0; i < state->output_count; i++) {
            const struct output *output = &state->outputs[i];

            if (output->copy && !job->mark) {
                tr_put(job->channel, "output");
                tr_put_count(job->channel, "size", output->size);
                tr_put_count(job->channel, "width", output->width);
                tr_put_number(job->channel, "tolerance", output->tolerance);
                tr_put_count(job->channel, "digest",
                             tr_hash(TR_HASH_START, output->copy, output->size));
                if (with_data)
                    put_data(job->channel, (const unsigned char *)output->copy, output->size);
            }
            free(output->copy);
        }
        free(state->outputs);
    }
}
