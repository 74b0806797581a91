/* The protocol's lines, through a pipe. */
#include "../unit.h"

#include "protocol/channel.h"

#include <string.h>
#include <unistd.h>

static struct channel sender, receiver;
static struct message message;

static int set_up(__attribute__((unused)) void **unused)
{
    int ends[2] = {-1, -1}, failed = pipe(ends);

    receiver.fd = ends[0];
    sender.fd = ends[1];
    return failed;
}

static int tear_down(__attribute__((unused)) void **unused)
{
    tr_channel_close(&sender);
    tr_channel_close(&receiver);
    return 0;
}

static enum take receive(const char *bytes, size_t size)
{
    assert_int_equal(write(sender.fd, bytes, size), size);
    assert_true(tr_channel_fill(&receiver));
    return tr_channel_take(&receiver, &message);
}

#define RECEIVE(literal) receive(literal, sizeof(literal) - 1)

TEST(a_line_is_spelled_as_the_manual_says)
{
    char line[100] = "";

    tr_put(&sender, "case");
    tr_put_text(&sender, "name", "a b%=\n\xff");
    tr_put_text(&sender, "tags", NULL);
    tr_put_count(&sender, "row", 0);
    tr_put_count(&sender, "line", 12);
    tr_put_number(&sender, "tick", NAN);
    tr_put_number(&sender, "value", 0.5);
    tr_put(&sender, "end");
    assert_true(tr_channel_flush(&sender));
    assert_true(read(receiver.fd, line, sizeof line - 1) > 0);
    assert_string_equal(line, "case name=a%20b%25=%0a%ff line=12 value=0.5\nend\n");
}

TEST(any_bytes_and_numbers_arrive_unchanged)
{
    char bytes[256] = "";

    for (size_t i = 1; i < sizeof bytes; i++)
        bytes[i - 1] = (char)i;
    tr_put(&sender, "value");
    tr_put_text(&sender, "text", bytes);
    tr_put_number(&sender, "number", 0.1 + 0.2);
    tr_put_count(&sender, "count", UINT64_MAX);
    assert_true(tr_channel_flush(&sender) && tr_channel_fill(&receiver));
    assert_int_equal(tr_channel_take(&receiver, &message), TAKE_MESSAGE);
    assert_string_equal(tr_got_text(&message, "text"), bytes);
    assert_near(tr_got_number(&message, "number"), 0.1 + 0.2, 0);
    assert_true(tr_got_count(&message, "count") == UINT64_MAX);
}

TEST(a_line_may_arrive_in_pieces_and_with_the_next)
{
    assert_int_equal(RECEIVE("run n=1"), TAKE_NOTHING_YET);
    assert_int_equal(RECEIVE("2 later=x\nfinish\nru"), TAKE_MESSAGE);
    assert_int_equal(tr_got_count(&message, "n"), 12);
    assert_int_equal(tr_channel_take(&receiver, &message), TAKE_MESSAGE);
    assert_string_equal(message.verb, "finish");
    assert_int_equal(tr_channel_take(&receiver, &message), TAKE_NOTHING_YET);
}

TEST(a_value_that_is_absent_or_malformed_is_unknown_and_never_zero)
{
    assert_int_equal(RECEIVE("value a=1,5 b=inf c=\n"), TAKE_MESSAGE);
    for (const char *const *key = TR_WORDS("a", "b", "c", "d"); *key; key++)
        assert_true(isnan(tr_got_number(&message, *key)));
}

TEST(what_is_not_the_protocol_is_rubbish)
{
    for (const char *const *line =
             TR_WORDS("\n", "Hello\n", "run 5\n", "run n=%2\n", "run n=%00\n");
         *line; line++)
        assert_int_equal(receive(*line, strlen(*line)), TAKE_RUBBISH);
    assert_int_equal(RECEIVE("run\0 n=1\n"), TAKE_RUBBISH);
}

TEST(a_line_without_end_is_cut_off_at_the_limit)
{
    static char piece[4096];

    memset(piece, 'a', sizeof piece);
    for (size_t sent = 0; sent < TR_LONGEST_LINE; sent += sizeof piece)
        assert_int_equal(receive(piece, sizeof piece), TAKE_NOTHING_YET);
    assert_int_equal(RECEIVE("a"), TAKE_RUBBISH);
}

TEST(a_closed_end_is_the_end_of_the_input)
{
    tr_channel_close(&sender);
    assert_false(tr_channel_fill(&receiver));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_line_is_spelled_as_the_manual_says, set_up, tear_down),
        cmocka_unit_test_setup_teardown(any_bytes_and_numbers_arrive_unchanged, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_line_may_arrive_in_pieces_and_with_the_next, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(
            a_value_that_is_absent_or_malformed_is_unknown_and_never_zero, set_up, tear_down),
        cmocka_unit_test_setup_teardown(what_is_not_the_protocol_is_rubbish, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_line_without_end_is_cut_off_at_the_limit, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_closed_end_is_the_end_of_the_input, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
