/* Receives and compares cases' outputs. */
#include "runner/agreement.h"

#include "base/index.h"
#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool hear_data(struct declared *output, const char *hex)
{
    size_t length = hex ? strlen(hex) : 1;

    if (length % 2 || strspn(hex, "0123456789abcdef") != length ||
        length / 2 > output->size - output->data.length)
        return false;

    TR_AUTOFREE char *bytes = tr_alloc(length / 2, 1);

    for (size_t i = 0; i < length; i++)
        bytes[i / 2] = (char)((unsigned char)bytes[i / 2] << 4 |
                              (hex[i] <= '9' ? hex[i] - '0' : hex[i] - 'a' + 10));
    tr_text_add_bytes(&output->data, bytes, length / 2);
    return true;
}

bool tr_outputs_hear(struct outputs *outputs, const struct message *message)
{
    if (tr_same(message->verb, "data"))
        return outputs->count &&
               hear_data(&outputs->items[outputs->count - 1], tr_got_text(message, "hex"));

    struct declared output = {.size = (size_t)tr_got_count(message, "size"),
                              .width = (size_t)tr_got_count(message, "width"),
                              .tolerance = fmax(tr_got_number(message, "tolerance"), 0),
                              .digest = tr_got_count(message, "digest")};

    *TR_PUSH(outputs->items, outputs->count) = output;
    return output.width == 0 ||
           ((output.width == 4 || output.width == 8) && output.size % output.width == 0);
}

char *tr_outputs_digest(const struct outputs *outputs)
{
    uint64_t digest = TR_HASH_START;

    for (size_t i = 0; i < outputs->count; i++)
        digest = tr_hash(digest, &outputs->items[i].digest, sizeof digest);
    return outputs->count ? tr_format("%016" PRIx64, digest) : NULL;
}

static double value_at(const struct declared *output, size_t offset)
{
    float narrow;
    double wide;

    if (output->width == sizeof wide)
        return *(double *)memcpy(&wide, output->data.data + offset, sizeof wide);
    return *(float *)memcpy(&narrow, output->data.data + offset, sizeof narrow);
}

/* The tolerance is relative to the output's largest element and not to each one, since a sum that
 * cancels to nearly 0 still carries the rounding error of its terms. */
static bool floats_agree(const struct declared *a, const struct declared *b, struct error *error)
{
    double largest = 0, tolerance = fmax(a->tolerance, b->tolerance);

    for (size_t at = 0; at < a->size; at += a->width)
        if (isfinite(value_at(a, at)))
            largest = fmax(largest, fabs(value_at(a, at)));
    for (size_t at = 0; at < a->size; at += a->width) {
        double x = value_at(a, at), y = value_at(b, at);

        if (x != y && !(isnan(x) && isnan(y)) && !(fabs(x - y) <= tolerance * largest))
            return TR_FAIL(error, "at offset %zu (element %zu): %.*g, not %.*g within %g", at,
                           at / a->width, a->width == 4 ? 9 : 17, y, a->width == 4 ? 9 : 17, x,
                           tolerance * largest);
    }
    return true;
}

static bool agree(const struct declared *a, const struct declared *b, struct error *error)
{
    size_t shorter = a->size < b->size ? a->size : b->size;

    if (a->data.length != a->size || b->data.length != b->size)
        return TR_FAIL(error, "in that it arrived cut short");
    if (a->width != b->width)
        return TR_FAIL(error, "in its type");
    if (a->width && a->size == b->size)
        return floats_agree(a, b, error);
    for (size_t at = 0; !a->width && at < shorter; at++)
        if (a->data.data[at] != b->data.data[at])
            return TR_FAIL(error, "at offset %zu: 0x%02x, not 0x%02x", at,
                           (unsigned char)b->data.data[at], (unsigned char)a->data.data[at]);
    return a->size == b->size ||
           TR_FAIL(error, "at offset %zu: it has %zu bytes, not %zu", shorter, b->size, a->size);
}

bool tr_outputs_agree(const struct outputs *reference, const struct outputs *other,
                      struct error *error)
{
    if (reference->count != other->count)
        return TR_FAIL(error, "in number: %zu declared, not %zu", other->count, reference->count);
    for (size_t i = 0; i < reference->count; i++)
        if (!agree(&reference->items[i], &other->items[i], error))
            return reference->count > 1 &&
                   TR_FAIL(error, "in part %zu of %zu, %s", i + 1, reference->count, error->text);
    return true;
}

void tr_outputs_free(struct outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++)
        tr_text_free(&outputs->items[i].data);
    free(outputs->items);
    *outputs = (struct outputs){0};
}
