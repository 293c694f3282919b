#include "support.h"

#include "base/text.h"
#include "isa/decoder.h"
#include "isa/llvm.h"

#include <regex.h>
#include <stdio.h>
#include <unistd.h>

static const struct isa *x86(void)
{
    return isa_find("x86_64");
}

static void assert_text(struct bytes code, enum syntax syntax, const char *expected)
{
    struct instruction instruction = x86()->decode(code, 0x1000);
    struct instruction_text text = isa_text(x86(), &instruction, code.data, syntax);
    AUTO_FREE char *joined = string_format("%s%s%s", text.mnemonic, *text.operands ? " " : "", text.operands);
    assert_string_equal(joined, expected);
}

TEST(spellings_that_zydis_gets_wrong_are_right)
{
    assert_text(BYTES("\x62\xf1\x7f\x48\x6f\x07"), SYNTAX_ATT, "vmovdqu8 (%rdi),%zmm0");
    assert_text(BYTES("\xf2\x0f\x10\x07"), SYNTAX_ATT, "movsd (%rdi),%xmm0");
    assert_text(BYTES("\x41\xff\xd2"), SYNTAX_ATT, "call *%r10");
    assert_text(BYTES("\xf3\xa5"), SYNTAX_ATT, "rep movsl");
    assert_text(BYTES("\xf3\xa5"), SYNTAX_INTEL, "rep movsd");
    assert_text(BYTES("\xde\xe9"), SYNTAX_ATT, "fsubrp %st(0),%st(1)");
    assert_text(BYTES("\x62\xf1\x74\xd9\x58\x00"), SYNTAX_ATT, "vaddps (%rax){1to16},%zmm1,%zmm0{%k1}{z}");
    assert_text(BYTES("\x62\xf1\xf5\x18\x58\x00"), SYNTAX_ATT, "vaddpd (%rax){1to2},%xmm1,%xmm0");
    assert_text(BYTES("\x62\xf1\x74\x38\x58\x00"), SYNTAX_ATT, "vaddps (%rax){1to8},%ymm1,%ymm0");
    assert_text(BYTES("\x62\xf1\x74\x78\x58\xc2"), SYNTAX_ATT, "vaddps {rz-sae},%zmm2,%zmm1,%zmm0");
    assert_text(BYTES("\x06"), SYNTAX_ATT, ".byte 0x06");
}

TEST(apx_comes_from_llvm_and_is_spelt_like_the_rest)
{
    if (!llvm_library())
        SKIP("LLVM is not installed");
    assert_text(BYTES("\xd5\x58\x01\xc8"), SYNTAX_ATT, "add %r17,%r16");
    assert_text(BYTES("\xd5\x58\x8b\x48\x10"), SYNTAX_INTEL, "mov r17,QWORD PTR [r16+0x10]");
    assert_text(BYTES("\xf0\xd5\x18\xff\x00"), SYNTAX_ATT, "lock incq (%r16)");
    assert_text(BYTES("\x62\xf4\xe4\x18\x01\xc8"), SYNTAX_ATT, "add %rcx,%rax,%rbx");
    assert_text(BYTES("\x62\xf4\xfc\x0c\x01\xc8"), SYNTAX_ATT, "{nf} add %rcx,%rax");
    assert_text(BYTES("\x62\xf4\x64\x18\xff\xf0"), SYNTAX_ATT, "push2 %rax,%rbx");
    assert_text(BYTES("\xd5\x10\xff\xd0"), SYNTAX_ATT, "call *%r16");
    assert_int_equal(x86()->decode(BYTES("\xd5\x10\xff\xd0"), 0).flow, FLOW_CALL);
    assert_int_equal(x86()->decode(BYTES("\xf0\xd5\x18\xff\x00\x90"), 0).length, 5);
    struct instruction far = x86()->decode(BYTES("\xd5\x00\xa1\x00\x40\x00\x00\x00\x7f\x00\x00"), 0);
    assert_true(far.flow == FLOW_JUMP && far.has_target && far.target == 0x7f0000004000);
}

TEST(random_bytes_always_have_a_length_and_one_line_of_text)
{
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        uint8_t code[16];
        for (size_t at = 0; at < sizeof code; at++)
            code[at] = (uint8_t)random_below(&seed, 256);
        code[random_below(&seed, 2)] = (uint8_t) "\xd5\x62\xc4\x0f"[i % 4];
        size_t size = 1 + random_below(&seed, sizeof code);
        struct instruction instruction = x86()->decode((struct bytes){.data = code, .size = size}, 0x1000);
        assert_in_range(instruction.length, 1, MIN(size, 15));
        struct instruction_text text = isa_text(x86(), &instruction, code, (enum syntax)random_below(&seed, 2));
        assert_int_equal(*text.mnemonic == '.', instruction.flow == FLOW_DATA);
        assert_true(*text.mnemonic && !strpbrk(text.mnemonic, "\t\n") && !strpbrk(text.operands, "\t\n"));
    }
}

static void note_reference(void *context, uint64_t address)
{
    map_set(context, address, 0, 1);
}

TEST(scan_finds_calls_jumps_slots_and_constants)
{
    struct bytes code = BYTES("\xe8\x00\x01\x00\x00"
                              "\x0f\x84\x00\x02\x00\x00"
                              "\xff\x15\x00\x03\x00\x00"
                              "\x49\xba\x00\x40\x00\x00\x00\x7f\x00\x00"
                              "\xeb\x10");
    AUTO(map_free) struct map found = {0};
    x86()->scan_references(code, 0x1000, note_reference, &found);
    const uint64_t expected[] = {0x1105, 0x120b, 0x1311, 0x7f0000004000, 0x102d};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_true(map_get(&found, expected[i], 0));
}

TEST(scan_finds_each_reference_that_leaves_long_code_wherever_it_stands)
{
    const struct {
        struct bytes bytes;
        int64_t distance;
    } forms[] = {{.bytes = BYTES("\xeb\x7f"), .distance = 0x7f},
                 {.bytes = BYTES("\x74\x80"), .distance = -0x80},
                 {.bytes = BYTES("\xe9\x00\x10\x00\x00"), .distance = 0x1000},
                 {.bytes = BYTES("\x0f\x8f\x00\x10\x00\x00"), .distance = 0x1000},
                 {.bytes = BYTES("\xff\x25\x00\x10\x00\x00"), .distance = 0x1000},
                 {.bytes = BYTES("\x48\x8d\x3d\x00\x10\x00\x00"), .distance = 0x1000}};
    uint8_t code[400];
    for (size_t form = 0; form < COUNT_OF(forms); form++) {
        for (size_t end = forms[form].bytes.size; end <= sizeof code; end++) {
            memset(code, 0x90, sizeof code);
            memcpy(code + end - forms[form].bytes.size, forms[form].bytes.data, forms[form].bytes.size);
            AUTO(map_free) struct map found = {0};
            x86()->scan_references((struct bytes){.data = code, .size = sizeof code}, 0x1000, note_reference, &found);
            uint64_t offset = end + (uint64_t)forms[form].distance;
            assert_int_equal(map_get(&found, 0x1000 + offset, 0), offset >= sizeof code);
        }
    }
}

/* Drops comments and symbols, and writes operands as we do. */
static void normalise(const char *text, struct buffer *out)
{
    size_t length = strcspn(text, "#<\n");
    bool has_target = text[length] == '<';
    while (length && text[length - 1] == ' ')
        length--;
    const char *last_word = memrchr(text, ' ', length);
    for (size_t i = 0; i < length; i++) {
        if (text[i] != ' ' || text[i + 1] != ' ')
            buffer_add(out, &text[i], 1);
        if (has_target && &text[i] == last_word)
            buffer_print(out, "0x");
    }
}

static void compare_with_objdump(const char *file, enum syntax syntax)
{
    /* objdump shows implicit operands and idle prefixes, and we do not; the rest must be the same to the letter. */
    regex_t differs;
    regcomp(&differs,
            "(^| )(data16|cs|ds|ss|es|addr32|rex[.WRXB]*|repz ret|xlat|movs|stos|lods|scas|cmps|ins|outs)[bwlq]?( |$)|"
            "^f|^xchg|^(sh[lr]|sar|ro[lr]|rc[lr])[bwlq]? ([^,]*|.*\\)|.*,1)$|[er]iz|pclmul[lh]|blendv|sha256rnds2|"
            "rip\\+0xffff|BCST|sae}|OWORD|\\(bad\\)",
            REG_EXTENDED | REG_NOSUB);
    AUTO_FREE char *command = string_format("objdump -d -w %s %s", syntax == SYNTAX_INTEL ? "-M intel" : "", file);
    FILE *listing = popen(command, "r");
    size_t compared = 0, wrong = 0;
    for (char line[8192]; fgets(line, sizeof line, listing);) {
        char *at, *text = strrchr(line, '\t');
        uint64_t address = strtoull(line, &at, 16);
        uint8_t code[32] = {0};
        size_t size = 0;
        if (!text_starts_with(at, ":\t") || text == at + 1)
            continue;
        for (at += 2; *at != ' ' && *at != '\t' && size < sizeof code; at += 3)
            code[size++] = (uint8_t)strtoul(at, NULL, 16);
        if (code[0] == 0x9b)
            continue; /* objdump joins fwait to the next instruction. */
        struct instruction instruction = x86()->decode((struct bytes){.data = code, .size = size}, address);
        struct instruction_text ours = isa_text(x86(), &instruction, code, syntax);
        AUTO_FREE char *joined = string_format("%s%s%s", ours.mnemonic, *ours.operands ? " " : "", ours.operands);
        AUTO(buffer_free) struct buffer theirs = {0};
        normalise(text + 1, &theirs);
        bool same =
            strcmp(joined, buffer_text(&theirs)) == 0 || regexec(&differs, buffer_text(&theirs), 0, NULL, 0) == 0;
        const char *last_word = strrchr(buffer_text(&theirs), ' ');
        if (instruction.has_target)
            same &= last_word && strtoull(last_word, NULL, 16) == instruction.target;
        if ((!same || instruction.length != size || instruction.flow == FLOW_DATA) && wrong++ < 20)
            print_message("objdump: %-50s ours: %s\n", buffer_text(&theirs), joined);
        compared++;
    }
    regfree(&differs);
    assert_int_equal(pclose(listing), 0);
    print_message("%s: %zu instructions\n", file, compared);
    assert_true(compared > 10000);
    assert_int_equal(wrong, 0);
}

TEST(libc_and_libmvec_read_as_in_objdump)
{
    static const char *const files[] = {"/usr/lib/x86_64-linux-gnu/libc.so.6", "/usr/lib/x86_64-linux-gnu/libmvec.so.1",
                                        "/usr/lib/x86_64-linux-gnu/libm.so.6"};
    if (access(files[0], R_OK))
        SKIP("needs the C library for x86-64");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        compare_with_objdump(files[i], SYNTAX_ATT);
        compare_with_objdump(files[i], SYNTAX_INTEL);
    }
}

static void assert_same_operation(struct operation a, struct operation b)
{
    assert_int_equal(a.memory.displacement, b.memory.displacement);
    assert_int_equal(a.constant, b.constant);
    assert_int_equal(a.opcode, b.opcode);
    assert_true(a.verb == b.verb && a.result == b.result && a.reads == b.reads && a.clobbers == b.clobbers);
    assert_true(a.memory.base == b.memory.base && a.memory.index == b.memory.index && a.memory.size == b.memory.size);
}

/* The bytes are from a small set, so that forms come again with other operands, at other addresses and cut short. */
TEST(remembered_instructions_are_as_freshly_decoded_ones)
{
    static const uint8_t likely[] = {0x00, 0x01, 0x05, 0x0f, 0x0f, 0x24, 0x44, 0x48, 0x66, 0x67, 0x74, 0x81,
                                     0x84, 0x8b, 0x8d, 0x9e, 0xa5, 0xb8, 0xc5, 0xc7, 0xe8, 0xeb, 0xf3, 0xf8};
    AUTO(decoder_free) struct decoder decoder = {.isa = x86()};
    const struct semantics *semantics = semantics_find(x86());
    uint64_t seed = 1;
    size_t with_target = 0;
    uint8_t bytes[15];
    for (int round = 0; round < 100000; round++) {
        /* Every other round has the very same bytes, since an operand relative to %rip must still move with them. */
        for (size_t i = 0; round % 2 == 0 && i < sizeof bytes; i++)
            bytes[i] = likely[random_below(&seed, sizeof likely)];
        struct bytes code = {bytes, 1 + random_below(&seed, sizeof bytes)};
        uint64_t address = random_below(&seed, 0);
        struct instruction fresh = x86()->decode(code, address), known = decoder_decode(&decoder, code, address);
        assert_int_equal(known.length, fresh.length);
        assert_int_equal(known.target, fresh.target);
        assert_true(known.address == address && known.flow == fresh.flow && known.has_target == fresh.has_target &&
                    known.repeats == fresh.repeats && known.is_padding == fresh.is_padding);
        with_target += known.has_target;
        if (known.flow != FLOW_DATA)
            assert_same_operation(decoder_describe(&decoder, semantics, &known, bytes),
                                  semantics->describe((struct bytes){bytes, fresh.length}, address));
    }
    assert_true(with_target > 1000);
}

RUN_TESTS(CASE(remembered_instructions_are_as_freshly_decoded_ones), CASE(spellings_that_zydis_gets_wrong_are_right),
          CASE(apx_comes_from_llvm_and_is_spelt_like_the_rest),
          CASE(random_bytes_always_have_a_length_and_one_line_of_text),
          CASE(scan_finds_calls_jumps_slots_and_constants),
          CASE(scan_finds_each_reference_that_leaves_long_code_wherever_it_stands),
          CASE(libc_and_libmvec_read_as_in_objdump))
