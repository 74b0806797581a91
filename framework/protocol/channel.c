/* Writes and parses the protocol's lines. A value spells space, '%' and what is not printable
 * ASCII as %XX. */
#include "protocol/channel.h"

#include "base/number.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char digits[] = "0123456789abcdef";

const char *tr_got_text(const struct message *message, const char *key)
{
    for (size_t i = 0; i < message->field_count; i++)
        if (strcmp(message->fields[i].key, key) == 0)
            return message->fields[i].value;
    return NULL;
}

double tr_got_number(const struct message *message, const char *key)
{
    const char *text = tr_got_text(message, key);
    double number;

    return text && tr_parse_number(text, &number) ? number : NAN;
}

uint64_t tr_got_count(const struct message *message, const char *key)
{
    const char *text = tr_got_text(message, key);
    uint64_t count;

    return text && tr_parse_count(text, &count) ? count : 0;
}

void tr_put(struct channel *channel, const char *verb)
{
    if (channel->out.length)
        tr_text_add(&channel->out, "\n");
    tr_text_add(&channel->out, verb);
}

static bool is_plain(unsigned char byte)
{
    return byte > ' ' && byte < 0x7f && byte != '%';
}

void tr_put_text(struct channel *channel, const char *key, const char *text)
{
    if (!text)
        return;
    tr_text_add(&channel->out, " ");
    tr_text_add(&channel->out, key);
    tr_text_add(&channel->out, "=");
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t plain = 0;

        while (is_plain(at[plain]))
            plain++;
        if (plain)
            tr_text_add_bytes(&channel->out, at, plain);
        else
            tr_text_add_bytes(&channel->out, (char[]){'%', digits[*at >> 4], digits[*at & 15]}, 3);
        at += plain ? plain : 1;
    }
}

void tr_put_number(struct channel *channel, const char *key, double number)
{
    if (isfinite(number))
        tr_put_text(channel, key, tr_exact(number).text);
}

void tr_put_count(struct channel *channel, const char *key, uint64_t count)
{
    char text[24];

    snprintf(text, sizeof text, "%" PRIu64, count);
    tr_put_text(channel, key, count ? text : NULL);
}

/* With --in-process the two ends are threads. Passing through this makes a message order their
 * memory in a way that ThreadSanitizer can see. */
static atomic_uint crossings;

bool tr_channel_flush(struct channel *channel)
{
    if (channel->out.length)
        tr_text_add(&channel->out, "\n");

    size_t length = channel->out.length;

    channel->out.length = 0;
    channel->sent += length;
    crossings++;
    for (size_t sent = 0; sent < length;) {
        ssize_t wrote = write(channel->fd, channel->out.data + sent, length - sent);

        if (wrote < 0 && errno != EINTR)
            return false;
        sent += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

bool tr_channel_fill(struct channel *channel)
{
    char chunk[16384];
    ssize_t got;

    if (channel->taken) {
        channel->in.length -= channel->taken;
        memmove(channel->in.data, channel->in.data + channel->taken, channel->in.length);
        channel->taken = 0;
    }
    do
        got = read(channel->fd, chunk, sizeof chunk);
    while (got < 0 && errno == EINTR);
    crossings++;
    if (got > 0)
        tr_text_add_bytes(&channel->in, chunk, (size_t)got);
    return got > 0;
}

static bool unescape(char *value)
{
    char *out = value;

    for (; *value; value++) {
        if (*value != '%') {
            *out++ = *value;
            continue;
        }

        const char *high = value[1] ? strchr(digits, value[1]) : NULL;
        const char *low = high && value[2] ? strchr(digits, value[2]) : NULL;

        if (!low || (high == digits && low == digits))
            return false;
        *out++ = (char)((high - digits) << 4 | (low - digits));
        value += 2;
    }
    *out = '\0';
    return true;
}

static bool parse(char *line, struct message *message)
{
    message->verb = strsep(&line, " ");
    message->field_count = 0;
    if (!*message->verb || message->verb[strspn(message->verb, "abcdefghijklmnopqrstuvwxyz")])
        return false;
    while (line) {
        char *value = strsep(&line, " ");
        const char *key = strsep(&value, "=");

        if (!value || !unescape(value) || message->field_count == TR_MOST_FIELDS)
            return false;
        message->fields[message->field_count].key = key;
        message->fields[message->field_count++].value = value;
    }
    return true;
}

enum take tr_channel_take(struct channel *channel, struct message *message)
{
    size_t waiting = channel->in.length - channel->taken;

    if (waiting == 0)
        return TAKE_NOTHING_YET;

    char *line = channel->in.data + channel->taken, *end = memchr(line, '\n', waiting);

    if (!end)
        return waiting > TR_LONGEST_LINE ? TAKE_RUBBISH : TAKE_NOTHING_YET;
    *end = '\0';
    channel->taken += (size_t)(end + 1 - line);
    return line + strlen(line) == end && parse(line, message) ? TAKE_MESSAGE : TAKE_RUBBISH;
}

void tr_channel_close(struct channel *channel)
{
    if (channel->fd >= 0)
        close(channel->fd);
    tr_text_free(&channel->out);
    tr_text_free(&channel->in);
    *channel = (struct channel){.fd = -1};
}
