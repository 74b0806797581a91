/* What nm and objdump print, for x86-64 and arm64. */
#include "../unit.h"

#include "base/index.h"
#include "profile/disassembly.h"

#include <stdlib.h>

static struct binary *parse(struct binaries *binaries, const char *name, const char *symbols,
                            const char *code)
{
    struct binary *binary = tr_binary(binaries, name);
    struct strings lines[2] = {{0}};

    tr_strings_split(&lines[0], symbols, "\n");
    tr_strings_split(&lines[1], code, "\n");
    tr_parse_symbols(binary, &lines[0]);
    tr_parse_disassembly(binary, &lines[1]);
    tr_strings_free(&lines[0]);
    tr_strings_free(&lines[1]);
    return binary;
}

TEST(a_name_loses_what_the_compiler_and_the_macro_added)
{
    static const char *const names[][2] = {
        {"sort.isra.0", "sort"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"zip::pack(int, ...) [clone .cold]", "zip::pack(int, ...)"},
        {"tare_case_copy_2_41", "BENCHMARK(copy_2)"},
        {"tare_case_copy_41(tare_state*)", "BENCHMARK(copy)"},
        {"tare_case_", "tare_case_"},
        {"", ""},
    };

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char *plain = tr_plain_name(names[i][0]);

        assert_string_equal(plain, names[i][1]);
        free(plain);
    }
}

TEST(an_address_has_the_name_that_a_program_would_use)
{
    struct binaries binaries = {0};
    struct binary *binary = parse(&binaries, "a",
                                  "__libc_malloc |00001000| T | FUNC|0010| |.text\n"
                                  "malloc |00001000| W | FUNC|0010| |.text\n"
                                  "one.c |00000000| a | FILE|| |.text\n"
                                  "helper |00001020| t | FUNC|0008| |.text\n"
                                  "alone |00001028| t | FUNC|0008| |.text\n"
                                  "two.c |00000000| a | FILE|| |.text\n"
                                  "helper |00001030| t | FUNC|0008| |.text\n"
                                  "nm: a warning\n",
                                  "");

    assert_string_equal(tr_symbol_at(binary, 0x100f)->name, "malloc");
    assert_null(tr_symbol_at(binary, 0x1010));
    assert_null(tr_symbol_at(binary, 0xfff));
    assert_string_equal(tr_symbol_at(binary, 0x1020)->unit, "one.c");
    assert_string_equal(tr_symbol_at(binary, 0x1030)->unit, "two.c");
    assert_null(tr_symbol_at(binary, 0x1028)->unit);
    tr_binaries_free(&binaries);
}

TEST(a_thread_local_and_a_label_hide_no_function)
{
    struct binaries binaries = {0};
    struct binary *binary = parse(&binaries, "a",
                                  "blur.s |00000000| a | FILE| | |*ABS*\n"
                                  "rows |00001025| t | NOTYPE| | |.text\n"
                                  "scratch |00001000| B | TLS|1000| |.tbss\n"
                                  "operator|(a, b) |00001010| T | FUNC|0008| |.text\n"
                                  "blur |00001020| T | NOTYPE| | |.text\n",
                                  "");

    assert_int_equal(binary->count, 2);
    assert_string_equal(tr_symbol_at(binary, 0x1010)->name, "operator|(a, b)");
    assert_string_equal(binary->symbols[1].name, "blur");
    tr_binaries_free(&binaries);
}

TEST(on_x86_addresses_and_padding_do_not_count_and_constants_do)
{
    static const char symbols[] = "f |00001000| T | FUNC|0020| |.text\n"
                                  "f.part.0 |00002000| T | FUNC|0020| |.text\n"
                                  "f.part.1 |00003000| T | FUNC|0020| |.text\n"
                                  "g |00004000| T | FUNC|0004| |.text\n"
                                  "table |00005000| D | OBJECT|0008| |.text\n";
    static const char code[] = "1000:\tmov    0x3ff9(%rip),%eax        # 5000 <table>\n"
                               "1007:\tadd    $0x1,%eax\n"
                               "100a:\tjne    1007 <f+0x7>\n"
                               "100c:\tcall   4000 <g>\n"
                               "2000:\tmov    0x2ff9(%rip),%eax        # 5000 <table>\n"
                               "2007:\tnopl   (%rax)\n"
                               "2010:\tadd    $0x1,%eax\n"
                               "2013:\tjne    2010 <f.part.0+0x10>\n"
                               "2015:\tcall   4000 <g>\n"
                               "3000:\tmov    0x1ff9(%rip),%eax        # 5000 <table>\n"
                               "3007:\tadd    $0x2,%eax\n"
                               "300a:\tjne    3007 <f.part.1+0x7>\n"
                               "300c:\tcall   4000 <g>\n";
    struct binaries binaries = {0};
    const struct symbol *f = parse(&binaries, "a", symbols, code)->symbols;

    assert_string_equal(f->code[0].text, "mov @(%rip),%eax");
    assert_string_equal(f->code[0].target, "table");
    assert_int_equal(f->code[2].jump, 1);
    assert_true(f->code[3].to_code && tr_same(f->code[3].target, "g"));
    assert_true(tr_digest_of(&f[0]) == tr_digest_of(&f[1]));
    assert_true(tr_digest_of(&f[0]) != tr_digest_of(&f[2]));
    tr_binaries_free(&binaries);
}

TEST(on_arm64_both_halves_of_an_address_go_and_other_offsets_stay)
{
    static const char code[] = "800:\tadrp\tx1, 20000 <data_start>\n"
                               "804:\tadd\tx1, x1, #0x38\n"
                               "808:\tldr\tw2, [x1, #8]\n"
                               "80c:\tmov\tw3, #0x3e8                 \t// #1000\n"
                               "810:\tb.ne\t808 <f+0x8>  // b.any\n"
                               "814:\tblr\tx4\n"
                               "818:\tbl\t900 <g>\n";
    static const char *const texts[] = {
        "adrp x1, @", "add x1, x1, #@", "ldr w2, [x1, #8]", "mov w3, #0x3e8", "b.ne @", "blr x4",
        "bl @"};
    struct binaries binaries = {0};
    const struct symbol *f = parse(&binaries, "a",
                                   "f |00000800| T | FUNC|001c| |.text\n"
                                   "g |00000900| T | FUNC|0004| |.text\n",
                                   code)
                                 ->symbols;

    assert_int_equal(f->count, 7);
    for (size_t i = 0; i < f->count; i++)
        assert_string_equal(f->code[i].text, texts[i]);
    assert_int_equal(f->code[4].jump, 2);
    assert_string_equal(f->code[6].target, "g");
    tr_binaries_free(&binaries);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_loses_what_the_compiler_and_the_macro_added),
        cmocka_unit_test(an_address_has_the_name_that_a_program_would_use),
        cmocka_unit_test(a_thread_local_and_a_label_hide_no_function),
        cmocka_unit_test(on_x86_addresses_and_padding_do_not_count_and_constants_do),
        cmocka_unit_test(on_arm64_both_halves_of_an_address_go_and_other_offsets_stay),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
