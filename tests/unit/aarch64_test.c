#include "support.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/elf/elf_symbols.h"
#include "isa/llvm.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARIES "/usr/aarch64-linux-gnu/lib/"
#define WORDS(...) ((struct bytes){(const uint8_t *)(const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})})

static const struct isa *arm(void)
{
    return isa_find("aarch64");
}

static void assert_word(uint32_t word, enum flow flow, const char *expected)
{
    struct instruction instruction = arm()->decode(WORDS(word), 0x401004);
    struct instruction_text text = isa_text(arm(), &instruction, (const uint8_t *)&word, SYNTAX_ATT);
    AUTO_FREE char *joined = string_format("%s%s%s", text.mnemonic, *text.operands ? " " : "", text.operands);
    assert_string_equal(joined, expected);
    assert_int_equal(instruction.flow, flow);
}

/* A loop that calls out: ldr x1, [x0]; bl +0x1000; cbnz x1, back; ret. */
static struct report *report_of_a_loop(void)
{
    struct draft draft = draft_new(0);
    writer_add_property(draft.writer, "architecture", "arm64");
    draft_add_code(&draft, (struct code_record){.name = "loop", .address = 0x1000, .pid = 1, .time = 1},
                   WORDS(0xf9400001, 0x94000400, 0xb5ffffc1, 0xd65f03c0));
    for (uint64_t i = 0; i < 100; i++)
        draft_add_sample(&draft, 1, 0x1004, 10 + i);
    return report_from_draft(&draft, NULL, NULL);
}

/* This comes first, since a process looks for LLVM only once. */
TEST(without_llvm_words_keep_their_flow_and_the_report_says_why)
{
    pid_t child = fork();
    if (!child) {
        setenv("HOTASM_LLVM", "/nowhere", 1);
        struct report *report = report_of_a_loop();
        const struct region *region = report->listed.items[0];
        const char *message = diagnostic_of(report, "no-llvm");
        _exit(!(region->is_loop && text_equal(region->listing.items[0].mnemonic, ".inst") &&
                text_equal(region->listing.items[0].operands, "0xf9400001") && message &&
                strstr(message, "libllvm19")));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

TEST(an_arm_recording_reads_on_any_host)
{
    if (!llvm_library())
        SKIP("LLVM is not installed");
    AUTO_POINTER(report_discard) struct report *report = report_of_a_loop();
    const struct region *region = report->listed.items[0];
    assert_true(region->is_loop);
    assert_string_equal(region->listing.items[0].operands, "x1, [x0]");
    assert_int_equal(region->listing.items[0].blamed->samples, 100);
    assert_string_equal(region->listing.items[2].operands, "x1, 0x1000");
    assert_null(diagnostic_of(report, "no-llvm"));
}

TEST(extensions_have_their_text_and_flow)
{
    if (!llvm_library())
        SKIP("LLVM is not installed");
    assert_word(0xc8e0fc41, FLOW_NEXT, "casal x0, x1, [x2]");
    assert_word(0xb8e00041, FLOW_NEXT, "ldaddal w0, w1, [x2]");
    assert_word(0xd503233f, FLOW_NEXT, "paciasp");
    assert_word(0xd65f0bff, FLOW_RETURN, "retaa");
    assert_word(0xd73f0911, FLOW_CALL, "blraa x8, x17");
    assert_word(0xd61f0a1f, FLOW_JUMP, "braaz x16");
    assert_word(0x4e22cc20, FLOW_NEXT, "fmla v0.4s, v1.4s, v2.4s");
    assert_word(0x25a11c00, FLOW_NEXT, "whilelo p0.s, x0, x1");
    assert_word(0xa5414000, FLOW_NEXT, "ld1w { z0.s }, p0/z, [x0, x1, lsl #2]");
    assert_word(0x37ffffe3, FLOW_BRANCH, "tbnz w3, #0x1f, 0x401000");
    assert_word(0xb0000010, FLOW_NEXT, "adrp x16, 0x402000");
    assert_word(0x58000048, FLOW_NEXT, "ldr x8, 0x40100c");
    assert_word(0xd4207d00, FLOW_STOP, "brk #0x3e8");
    assert_word(0xffffffff, FLOW_NEXT, ".inst 0xffffffff");
}

static enum flow flow_by_name(const char *name)
{
    static const struct {
        const char *glob;
        enum flow flow;
    } names[] = {{.glob = "b", .flow = FLOW_JUMP},       {.glob = "b*.al", .flow = FLOW_JUMP},
                 {.glob = "b*.nv", .flow = FLOW_JUMP},   {.glob = "b.*", .flow = FLOW_BRANCH},
                 {.glob = "bc.*", .flow = FLOW_BRANCH},  {.glob = "cb*z", .flow = FLOW_BRANCH},
                 {.glob = "tb*z", .flow = FLOW_BRANCH},  {.glob = "br", .flow = FLOW_JUMP},
                 {.glob = "bra*", .flow = FLOW_JUMP},    {.glob = "bl", .flow = FLOW_CALL},
                 {.glob = "blr*", .flow = FLOW_CALL},    {.glob = "ret*", .flow = FLOW_RETURN},
                 {.glob = "eret*", .flow = FLOW_RETURN}, {.glob = "drps", .flow = FLOW_RETURN},
                 {.glob = "brk", .flow = FLOW_STOP},     {.glob = "hlt", .flow = FLOW_STOP},
                 {.glob = "dcps?", .flow = FLOW_STOP},   {.glob = "udf", .flow = FLOW_STOP}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_matches(names[i].glob, name))
            return names[i].flow;
    return FLOW_NEXT;
}

TEST(masks_agree_with_llvm_on_random_words)
{
    if (!llvm_library())
        SKIP("LLVM is not installed");
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        uint32_t word = (uint32_t)random_below(&seed, 0);
        word = i % 2 ? word : (word & 0x01ff0fff) | 0xd61f0000; /* Few random words are branches to a register. */
        struct instruction instruction = arm()->decode(WORDS(word), 0x10000000);
        struct instruction_text text = isa_text(arm(), &instruction, (const uint8_t *)&word, SYNTAX_ATT);
        if (*text.mnemonic != '.' && instruction.flow != flow_by_name(text.mnemonic))
            fail_msg("%08x is %s, with flow %d", word, text.mnemonic, instruction.flow);
    }
}

TEST(bytes_that_are_out_of_step_or_too_few_are_data)
{
    struct instruction odd = arm()->decode(WORDS(0xd503201f), 0x1001), cut = arm()->decode(BYTES("\x1f\x20"), 0x1000);
    assert_true(odd.flow == FLOW_DATA && odd.length == 3);
    assert_true(cut.flow == FLOW_DATA && cut.length == 2);
}

static void note_reference(void *context, uint64_t address)
{
    map_set(context, address, 0, 1);
}

TEST(far_targets_are_followed_through_their_registers)
{
    struct bytes code =
        WORDS(0xd2824688, 0xf2aacf08, 0xf2dfffe8, 0xa9bf27ff, 0xd63f0100, /* mov, movk, movk, stp, blr */
              0xb0000008, 0x91004108, 0xd61f0100,                         /* adrp, add, br */
              0xd0000010, 0xf9400611, 0x91002210, 0xd503219f, 0xd61f0220, /* a signed PLT entry */
              0x94000400,                                                 /* bl */
              0xd2900008, 0xaa0003e8, 0xd63f0100);                        /* x8 is overwritten */
    AUTO(map_free) struct map found = {0};
    arm()->scan_references(code, 0x1000, note_reference, &found);
    const uint64_t expected[] = {0xffff56781234, 0x2010, 0x3008, 0x2034};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_true(map_get(&found, expected[i], 0));
    assert_int_equal(found.count, COUNT_OF(expected));
}

static bool agrees(uint32_t word, uint64_t address, const char *mnemonic, const char *operands)
{
    struct instruction instruction = arm()->decode(WORDS(word), address);
    struct instruction_text ours = isa_text(arm(), &instruction, (const uint8_t *)&word, SYNTAX_ATT);
    const char *symbol = strstr(operands, " <"), *number = symbol;
    while (number && number > operands && number[-1] != ' ')
        number--;
    uint64_t target = number ? strtoull(number, NULL, 16) : 0;
    AUTO_FREE char *last = string_format("0x%" PRIx64, target);
    enum flow flow = flow_by_name(mnemonic);
    return instruction.length == 4 && *ours.mnemonic != '.' && instruction.flow == flow &&
           instruction.has_target == (symbol && flow != FLOW_NEXT) &&
           (!instruction.has_target || instruction.target == target) &&
           (!symbol || text_ends_with(ours.operands, last));
}

static void compare_with_objdump(const char *path)
{
    AUTO_POINTER(elf_file_free) struct elf_file *file = elf_file_from_fd(file_open_regular(path));
    AUTO(arena_free) struct arena arena = {0};
    AUTO(vector_free) symbol_table functions = {0}, slots = {0};
    elf_add_slots(file, &functions, &slots);
    symbol_table_seal(&slots);
    elf_add_plt_entries(file, &slots, &arena, &functions);
    symbol_table_seal(&functions);
    AUTO_FREE char *command = string_format("aarch64-linux-gnu-objdump -d -w %s", path);
    FILE *listing = popen(command, "r");
    size_t compared = 0, wrong = 0, entries = 0;
    for (char line[8192]; fgets(line, sizeof line, listing);) {
        char *at;
        uint64_t address = strtoull(line, &at, 16);
        if (text_ends_with(at, "@plt>:\n") && !strstr(at, "*ABS*")) {
            const struct symbol *entry = symbol_table_find(&functions, address);
            at[strlen(at) - 3] = 0;
            assert_true(entry && entry->start == address && text_equal(entry->name, at + 2));
            entries++;
        }
        if (!text_starts_with(at, ":\t"))
            continue;
        uint32_t word = (uint32_t)strtoul(at + 2, &at, 16);
        at += strspn(at, " \t");
        const char *mnemonic = strsep(&at, "\t\n");
        if (!agrees(word, address, mnemonic, at) && wrong++ < 20)
            print_message("%" PRIx64 ": %08x %s %s\n", address, word, mnemonic, at);
        compared++;
    }
    assert_int_equal(pclose(listing), 0);
    print_message("%s: %zu instructions\n", path_base(path), compared);
    assert_true(compared > 50000 && entries > 5);
    assert_int_equal(wrong, 0);
}

TEST(libc_is_decoded_whole_with_the_targets_and_plt_names_of_objdump)
{
    AUTO_FREE char *objdump = path_find_program("aarch64-linux-gnu-objdump");
    if (!llvm_library() || !objdump || access(LIBRARIES "libc.so.6", R_OK))
        SKIP("needs LLVM, and the objdump and C library for AArch64");
    compare_with_objdump(LIBRARIES "libc.so.6");
    compare_with_objdump(LIBRARIES "libm.so.6");
}

RUN_TESTS(CASE(without_llvm_words_keep_their_flow_and_the_report_says_why), CASE(an_arm_recording_reads_on_any_host),
          CASE(extensions_have_their_text_and_flow), CASE(masks_agree_with_llvm_on_random_words),
          CASE(bytes_that_are_out_of_step_or_too_few_are_data), CASE(far_targets_are_followed_through_their_registers),
          CASE(libc_is_decoded_whole_with_the_targets_and_plt_names_of_objdump))
