#include "support.h"

#include "analyze/diff/diff_align.h"
#include "analyze/report/report_builder.h"
#include "isa/llvm.h"

struct versions {
    const char *architecture;
    struct bytes code[SIDE_COUNT];
};

static bool is_same(const struct versions *versions, enum code_kind kind, enum syntax syntax)
{
    AUTO(recording_store_free) struct recording_store store = {0};
    AUTO_POINTER(profile_free)
    struct profile *profile = memory_copy(&(struct profile){.store = &store}, sizeof *profile);
    profile->isa = isa_find(versions->architecture);
    vector_push(&profile->events, {.name = "cpu-clock"});
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        struct code code = {.name = "f",
                            .origin = "test",
                            .kind = kind,
                            .address = UINT64_C(0x7f0000001000) + side * 0x12340,
                            .size = versions->code[side].size,
                            .bytes = versions->code[side],
                            .number = side};
        vector_push(&profile->codes, arena_copy(&profile->arena, &code, sizeof code));
    }
    AUTO_POINTER(analysis_cache_free)
    struct analysis_cache *cache = analysis_cache_new(profile, &(struct source_options){.skip = true});
    AUTO(report_free)
    struct report report =
        report_build(cache, &(struct report_options){.method = "*", .syntax = syntax}, CACHE_FOR_REPORT_ONLY);
    struct diff_region region = {0};
    vector_each (whole, &report.listed) {
        struct diff_subject *subject = &region.sides[(*whole)->code->number];
        *subject = (struct diff_subject){
            .code = (*whole)->code, .whole = (*whole)->listing.items, .whole_count = (*whole)->listing.count};
        vector_each (listed, &(*whole)->listing)
            subject->loop = subject->loop ? subject->loop : listed->loop;
        vector_each (listed, &(*whole)->listing)
            if (listed->loop == subject->loop)
                vector_push(&subject->instructions, listed);
    }
    AUTO(diff_free) struct diff diff = {0};
    diff_align(&diff.arena, (const struct profile *[]){profile, profile}, &region);
    vector_push(&diff.regions, region);
    return region.is_same;
}

static void assert_all(const struct versions *all, size_t count, enum code_kind kind, bool expected)
{
    /* Without LLVM, an AArch64 instruction's text is its bare number. */
    for (size_t i = 0; i < count; i++)
        for (enum syntax syntax = 0; syntax <= SYNTAX_INTEL; syntax++)
            if ((llvm_library() || !expected || text_equal(all[i].architecture, "x86_64")) &&
                is_same(&all[i], kind, syntax) != expected)
                fail_msg("pair %zu, of kind %d, in syntax %d", i, kind, syntax);
}

TEST(different_code_is_never_the_same)
{
    const struct versions all[] = {
        /* mov 0x8(%rdi),%rax  |  mov -0x8(%rdi),%rax */
        {.architecture = "x86_64", .code = {BYTES("\x48\x8b\x47\x08"), BYTES("\x48\x8b\x47\xf8")}},
        /* mov 0x8(%rsp),%rax  |  mov 0x10(%rsp),%rax */
        {.architecture = "x86_64", .code = {BYTES("\x48\x8b\x44\x24\x08"), BYTES("\x48\x8b\x44\x24\x10")}},
        /* movl $1,0x8(%rsp)  |  movl $2,0x8(%rsp) */
        {.architecture = "x86_64",
         .code = {BYTES("\xc7\x44\x24\x08\x01\x00\x00\x00"), BYTES("\xc7\x44\x24\x08\x02\x00\x00\x00")}},
        /* movl $1,0x80(%rip)  |  movl $2,0x80(%rip) */
        {.architecture = "x86_64",
         .code = {BYTES("\xc7\x05\x80\x00\x00\x00\x01\x00\x00\x00"),
                  BYTES("\xc7\x05\x80\x00\x00\x00\x02\x00\x00\x00")}},
        /* imul $1000003,%edi,%eax  |  imul $1000033,%edi,%eax */
        {.architecture = "x86_64", .code = {BYTES("\x69\xc7\x43\x42\x0f\x00"), BYTES("\x69\xc7\x61\x42\x0f\x00")}},
        /* mov $0,%eax  |  mov $100000,%eax */
        {.architecture = "x86_64", .code = {BYTES("\xb8\x00\x00\x00\x00"), BYTES("\xb8\xa0\x86\x01\x00")}},
        /* movabs $0x9e3779b97f4a7c15,%rax  |  movabs $0xbf58476d1ce4e5b9,%rax */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\xb8\x15\x7c\x4a\x7f\xb9\x79\x37\x9e"),
                  BYTES("\x48\xb8\xb9\xe5\xe4\x1c\x6d\x47\x58\xbf")}},
        /* movabs $10000000000,%rax  |  movabs $20000000000,%rax */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\xb8\x00\xe4\x0b\x54\x02\x00\x00\x00"),
                  BYTES("\x48\xb8\x00\xc8\x17\xa8\x04\x00\x00\x00")}},
        /* mov 0x100000(%rdi),%eax  |  mov 0x200000(%rdi),%eax */
        {.architecture = "x86_64", .code = {BYTES("\x8b\x87\x00\x00\x10\x00"), BYTES("\x8b\x87\x00\x00\x20\x00")}},
        /* sub %rsi,%rdi  |  sub %rdi,%rsi */
        {.architecture = "x86_64", .code = {BYTES("\x48\x29\xf7"), BYTES("\x48\x29\xfe")}},
        /* mov %rdi,%rax; ret  |  mov %rsi,%rax; ret */
        {.architecture = "x86_64", .code = {BYTES("\x48\x89\xf8\xc3"), BYTES("\x48\x89\xf0\xc3")}},
        /* 1: imul %rax,%rax; dec %ecx; jne 1b  |  1: imul %rbx,%rax; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\x0f\xaf\xc0\xff\xc9\x75\xf8"), BYTES("\x48\x0f\xaf\xc3\xff\xc9\x75\xf8")}},
        /* 1: add $1,%rax; add $2,%rbx; dec %ecx; jne 1b  |  1: add $1,%rax; add $2,%rax; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\x83\xc0\x01\x48\x83\xc3\x02\xff\xc9\x75\xf4"),
                  BYTES("\x48\x83\xc0\x01\x48\x83\xc0\x02\xff\xc9\x75\xf4")}},
        /* je 1f; inc %edi; 1: inc %esi; 2: ret  |  je 2f; inc %edi; 1: inc %esi; 2: ret */
        {.architecture = "x86_64",
         .code = {BYTES("\x74\x02\xff\xc7\xff\xc6\xc3"), BYTES("\x74\x04\xff\xc7\xff\xc6\xc3")}},
        /* ldur x0, [x1, #4]  |  ldur x0, [x1, #-4] */
        {.architecture = "aarch64", .code = {BYTES("\x20\x40\x40\xf8"), BYTES("\x20\xc0\x5f\xf8")}},
        /* ldr x0, [x1], #8  |  ldr x0, [x1], #-8 */
        {.architecture = "aarch64", .code = {BYTES("\x20\x84\x40\xf8"), BYTES("\x20\x84\x5f\xf8")}},
        /* ldr x0, [sp, #8]  |  ldr x0, [sp, #16] */
        {.architecture = "aarch64", .code = {BYTES("\xe0\x07\x40\xf9"), BYTES("\xe0\x0b\x40\xf9")}},
        /* mov x0, #0x10000  |  mov x0, #0x20000 */
        {.architecture = "aarch64", .code = {BYTES("\x20\x00\xa0\xd2"), BYTES("\x40\x00\xa0\xd2")}},
        /* and x0, x1, #0xffffff  |  and x0, x1, #0xfffff */
        {.architecture = "aarch64", .code = {BYTES("\x20\x5c\x40\x92"), BYTES("\x20\x4c\x40\x92")}},
        /* mov w0, #1; movk w0, #15, lsl #16  |  mov w0, #1; movk w0, #16, lsl #16 */
        {.architecture = "aarch64",
         .code = {BYTES("\x20\x00\x80\x52\xe0\x01\xa0\x72"), BYTES("\x20\x00\x80\x52\x00\x02\xa0\x72")}},
        /* tbz w0, #3, 1f; 1: ret  |  tbz w0, #4, 1f; 1: ret */
        {.architecture = "aarch64",
         .code = {BYTES("\x20\x00\x18\x36\xc0\x03\x5f\xd6"), BYTES("\x20\x00\x20\x36\xc0\x03\x5f\xd6")}},
        /* fadd d0, d0, d1  |  fadd s0, s0, s1 */
        {.architecture = "aarch64", .code = {BYTES("\x00\x28\x61\x1e"), BYTES("\x00\x28\x21\x1e")}},
        /* sub x0, x0, x1  |  sub x0, x1, x0 */
        {.architecture = "aarch64", .code = {BYTES("\x00\x00\x01\xcb"), BYTES("\x20\x00\x00\xcb")}},
    };
    assert_all(all, COUNT_OF(all), KIND_NATIVE, false);
    assert_all(all, COUNT_OF(all), KIND_JIT, false);
}

/* In the comments from here on, <a|b> is a before and b after. */
TEST(every_input_of_an_instruction_or_a_call_counts)
{
    const struct versions all[] = {
        /* vfmadd231sd %xmm1,%xmm1,%xmm0  |  vfmadd231sd %xmm2,%xmm1,%xmm0 */
        {.architecture = "x86_64", .code = {BYTES("\xc4\xe2\xf1\xb9\xc1"), BYTES("\xc4\xe2\xf1\xb9\xc2")}},
        /* vfmadd231sd %xmm1,%xmm1,%xmm0  |  vfmadd231sd %xmm0,%xmm1,%xmm0 */
        {.architecture = "x86_64", .code = {BYTES("\xc4\xe2\xf1\xb9\xc1"), BYTES("\xc4\xe2\xf1\xb9\xc0")}},
        /* vblendvpd %xmm3,%xmm2,%xmm1,%xmm0  |  vblendvpd %xmm4,%xmm2,%xmm1,%xmm0 */
        {.architecture = "x86_64", .code = {BYTES("\xc4\xe3\x71\x4b\xc2\x30"), BYTES("\xc4\xe3\x71\x4b\xc2\x40")}},
        /* vpternlogd $0xca,%zmm2,%zmm1,%zmm0  |  vpternlogd $0xca,%zmm3,%zmm1,%zmm0 */
        {.architecture = "x86_64",
         .code = {BYTES("\x62\xf3\x75\x48\x25\xc2\xca"), BYTES("\x62\xf3\x75\x48\x25\xc3\xca")}},
        /* vaddps %zmm1,%zmm2,%zmm0{%k1}; vmulps %zmm1,%zmm0,%zmm3{<%k1|%k2>} */
        {.architecture = "x86_64",
         .code = {BYTES("\x62\xf1\x6c\x49\x58\xc1\x62\xf1\x7c\x49\x59\xd9"),
                  BYTES("\x62\xf1\x6c\x49\x58\xc1\x62\xf1\x7c\x4a\x59\xd9")}},
        /* vaddsubpd %xmm1,%xmm2,%xmm0  |  vaddsubpd %xmm2,%xmm1,%xmm0 */
        {.architecture = "x86_64", .code = {BYTES("\xc5\xe9\xd0\xc1"), BYTES("\xc5\xf1\xd0\xc2")}},
        /* madd x0, x1, x2, x3  |  madd x0, x1, x2, x4 */
        {.architecture = "aarch64", .code = {BYTES("\x20\x0c\x02\x9b"), BYTES("\x20\x10\x02\x9b")}},
        /* fsub d0, d0, d1  |  fsub d0, d1, d0 */
        {.architecture = "aarch64", .code = {BYTES("\x00\x38\x61\x1e"), BYTES("\x20\x38\x60\x1e")}},
        /* fmadd d0, d1, d2, d3  |  fmadd d0, d1, d2, d4 */
        {.architecture = "aarch64", .code = {BYTES("\x20\x0c\x42\x1f"), BYTES("\x20\x10\x42\x1f")}},
        /* fmla v0.2d, v1.2d, v2.2d  |  fmla v3.2d, v1.2d, v2.2d */
        {.architecture = "aarch64", .code = {BYTES("\x20\xcc\x62\x4e"), BYTES("\x23\xcc\x62\x4e")}},
        /* 1: mov (%rbx),<%rdi|%rsi>; mov %rbp,<%rsi|%rdi>; call *%r14; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\x8b\x3b\x48\x89\xee\x41\xff\xd6\xff\xc9\x75\xf3"),
                  BYTES("\x48\x8b\x33\x48\x89\xef\x41\xff\xd6\xff\xc9\x75\xf3")}},
        /* 1: movsd (%rbx),<%xmm0|%xmm1>; movsd 8(%rbx),<%xmm1|%xmm0>; call *%r14; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\xf2\x0f\x10\x03\xf2\x0f\x10\x4b\x08\x41\xff\xd6\xff\xc9\x75\xf0"),
                  BYTES("\xf2\x0f\x10\x0b\xf2\x0f\x10\x43\x08\x41\xff\xd6\xff\xc9\x75\xf0")}},
        /* mov (%rdi),%rax; mov 8(%rdi),%rdx; ret  |  mov (%rdi),%rdx; mov 8(%rdi),%rax; ret */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\x8b\x07\x48\x8b\x57\x08\xc3"), BYTES("\x48\x8b\x17\x48\x8b\x47\x08\xc3")}},
        /* 1: lea (%r8,%rdx),%rax; imul %rax,%rax; mov <%rax,%r8|%eax,%r8d>; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x49\x8d\x04\x10\x48\x0f\xaf\xc0\x49\x89\xc0\xff\xc9\x75\xf1"),
                  BYTES("\x49\x8d\x04\x10\x48\x0f\xaf\xc0\x41\x89\xc0\xff\xc9\x75\xf1")}},
        /* 1: mov %rax,%rdi; call *%r14; dec %ecx; jne 1b  |  1: mov %eax,%edi; call *%r14; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\x89\xc7\x41\xff\xd6\xff\xc9\x75\xf6"), BYTES("\x89\xc7\x41\xff\xd6\xff\xc9\x75\xf7")}},
    };
    assert_all(all, COUNT_OF(all), KIND_NATIVE, false);
    assert_all(all, COUNT_OF(all), KIND_JIT, false);
}

TEST(what_comes_into_a_loop_counts)
{
    const struct versions constants[] = {
        /* movabs $<0x9e3779b97f4a7c15|0xbf58476d1ce4e5b9>,%rdx; 1: imul %rdx,%rax; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\xba\x15\x7c\x4a\x7f\xb9\x79\x37\x9e\x48\x0f\xaf\xc2\xff\xc9\x75\xf8"),
                  BYTES("\x48\xba\xb9\xe5\xe4\x1c\x6d\x47\x58\xbf\x48\x0f\xaf\xc2\xff\xc9\x75\xf8")}},
        /* mov $<3|5>,%eax; mov %rax,%rdx; 1: imul %rdx,%rbx; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\xb8\x03\x00\x00\x00\x48\x89\xc2\x48\x0f\xaf\xda\xff\xc9\x75\xf8"),
                  BYTES("\xb8\x05\x00\x00\x00\x48\x89\xc2\x48\x0f\xaf\xda\xff\xc9\x75\xf8")}},
        /* mov $<3|5>,%eax; movq %rax,%xmm1; 1: paddq %xmm1,%xmm0; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\xb8\x03\x00\x00\x00\x66\x48\x0f\x6e\xc8\x66\x0f\xd4\xc1\xff\xc9\x75\xf8"),
                  BYTES("\xb8\x05\x00\x00\x00\x66\x48\x0f\x6e\xc8\x66\x0f\xd4\xc1\xff\xc9\x75\xf8")}},
        /* movq $3,-8(%rsp); movq $9,-16(%rsp); 1: cqto; idivq <-8|-16>(%rsp); dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\xc7\x44\x24\xf8\x03\x00\x00\x00\x48\xc7\x44\x24\xf0\x09\x00\x00\x00\x48\x99\x48\xf7"
                        "\x7c\x24\xf8\xff\xc9\x75\xf5"),
                  BYTES("\x48\xc7\x44\x24\xf8\x03\x00\x00\x00\x48\xc7\x44\x24\xf0\x09\x00\x00\x00\x48\x99\x48\xf7"
                        "\x7c\x24\xf0\xff\xc9\x75\xf5")}},
        /* mov x2, #<1|2>; movk x2, #7, lsl #16; 1: mul x0, x0, x2; cbnz x0, 1b */
        {.architecture = "aarch64",
         .code = {BYTES("\x22\x00\x80\xd2\xe2\x00\xa0\xf2\x00\x7c\x02\x9b\xe0\xff\xff\xb5"),
                  BYTES("\x42\x00\x80\xd2\xe2\x00\xa0\xf2\x00\x7c\x02\x9b\xe0\xff\xff\xb5")}},
    };
    assert_all(constants, COUNT_OF(constants), KIND_NATIVE, false);
    assert_all(constants, COUNT_OF(constants), KIND_JIT, false);
    const struct versions variables[] = {
        /* movq $3,-8(%rsp); mov %rdi,-16(%rsp); 1: cqto; idivq <-8|-16>(%rsp); dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\xc7\x44\x24\xf8\x03\x00\x00\x00\x48\x89\x7c\x24\xf0\x48\x99\x48\xf7\x7c\x24\xf8\xff"
                        "\xc9\x75\xf5"),
                  BYTES("\x48\xc7\x44\x24\xf8\x03\x00\x00\x00\x48\x89\x7c\x24\xf0\x48\x99\x48\xf7\x7c\x24\xf0\xff"
                        "\xc9\x75\xf5")}},
        /* mov %rax,-8(%rsp); mov %rbx,-16(%rsp); 1: cqto; idivq <-8|-16>(%rsp); dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\x89\x44\x24\xf8\x48\x89\x5c\x24\xf0\x48\x99\x48\xf7\x7c\x24\xf8\xff\xc9\x75\xf5"),
                  BYTES("\x48\x89\x44\x24\xf8\x48\x89\x5c\x24\xf0\x48\x99\x48\xf7\x7c\x24\xf0\xff\xc9\x75\xf5")}},
        /* xor %eax,%eax; 1: add %rdi,%rax; dec %ecx; jne 1b  |  xor %eax,%eax; 1: add %rsi,%rax; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x31\xc0\x48\x01\xf8\xff\xc9\x75\xf9"), BYTES("\x31\xc0\x48\x01\xf0\xff\xc9\x75\xf9")}},
    };
    assert_all(variables, COUNT_OF(variables), KIND_NATIVE, false);
}

static bool are_calls_the_same(const char *before, const char *after, const char *known_to_both)
{
    AUTO(arena_free) struct arena arena = {0};
    struct code code = {.name = known_to_both, .kind = KIND_JIT}, *codes[] = {&code};
    struct profile profile = {.codes = {.items = codes, .count = 1}};
    struct note notes[SIDE_COUNT] = {{.kind = NOTE_CALL, .text = before}, {.kind = NOTE_CALL, .text = after}};
    struct listed_instruction calls[SIDE_COUNT];
    struct diff_region region = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        calls[side] = (struct listed_instruction){.mnemonic = "call", .notes = &notes[side]};
        region.sides[side] = (struct diff_subject){.code = &code, .whole = &calls[side], .whole_count = 1};
        vector_push(&region.sides[side].instructions, &calls[side]);
    }
    diff_align(&arena, (const struct profile *[]){&profile, &profile}, &region);
    AUTO(diff_free) struct diff diff = {0};
    vector_push(&diff.regions, region);
    return region.is_same;
}

TEST(number_in_a_name_counts_if_both_sides_have_that_name)
{
    assert_false(are_calls_the_same("App::lambda$main$0", "App::lambda$main$1", "App::lambda$main$0"));
    assert_false(are_calls_the_same("Foo$1::run", "Foo$2::run", "Foo$2::run"));
    assert_false(are_calls_the_same("main.func1", "main.func2", "main.func1"));
    assert_true(are_calls_the_same("main.func1", "main.func1", "main.func1"));
    assert_true(are_calls_the_same("App::lambda$main$0", "App::lambda$main$1", "App::main"));
}

TEST(registers_spill_slots_and_distances_to_data_are_no_change)
{
    const struct versions all[] = {
        /* 1: add (%rax),%rbx; dec %ecx; jne 1b  |  1: add (%r13),%rdx; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\x03\x18\xff\xc9\x75\xf9"), BYTES("\x49\x03\x55\x00\xff\xc9\x75\xf8")}},
        /* lea 0x80(%rip),%rax  |  lea -0x90(%rip),%rax */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\x8d\x05\x80\x00\x00\x00"), BYTES("\x48\x8d\x05\x70\xff\xff\xff")}},
        /* 1: add %rax,%rbx; dec %ecx; jne 1b  |  1: mov %rax,%rdx; add %rdx,%rbx; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\x01\xc3\xff\xc9\x75\xf9"), BYTES("\x48\x89\xc2\x48\x01\xd3\xff\xc9\x75\xf6")}},
        /* lea (%rdi,%rsi),%rax  |  lea (%rsi,%rdi),%rax */
        {.architecture = "x86_64", .code = {BYTES("\x48\x8d\x04\x37"), BYTES("\x48\x8d\x04\x3e")}},
        /* mov %rdi,8(%rsp); mov 8(%rsp),%rax  |  mov %rdi,24(%rsp); mov 24(%rsp),%rax */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\x89\x7c\x24\x08\x48\x8b\x44\x24\x08"),
                  BYTES("\x48\x89\x7c\x24\x18\x48\x8b\x44\x24\x18")}},
        /* 1: add x3, x3, x4; cbnz x3, 1b  |  1: add x9, x9, x7; cbnz x9, 1b */
        {.architecture = "aarch64",
         .code = {BYTES("\x63\x00\x04\x8b\xe3\xff\xff\xb5"), BYTES("\x29\x01\x07\x8b\xe9\xff\xff\xb5")}},
        /* adrp x9, #0x1000; ldr x0, [x9, #8]  |  adrp x9, #0x5000; ldr x0, [x9] */
        {.architecture = "aarch64",
         .code = {BYTES("\x09\x00\x00\xb0\x20\x05\x40\xf9"), BYTES("\x29\x00\x00\xb0\x20\x01\x40\xf9")}},
        /* mov $3,%edx; 1: imul %rdx,%rax; dec %ecx; jne 1b  |  mov $3,%esi; 1: imul %rsi,%rax; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\xba\x03\x00\x00\x00\x48\x0f\xaf\xc2\xff\xc9\x75\xf8"),
                  BYTES("\xbe\x03\x00\x00\x00\x48\x0f\xaf\xc6\xff\xc9\x75\xf8")}},
        /* 1: vfmadd231sd <%xmm1,%xmm2,%xmm0|%xmm5,%xmm3,%xmm4>; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\xc4\xe2\xe9\xb9\xc1\xff\xc9\x75\xf7"), BYTES("\xc4\xe2\xe1\xb9\xe5\xff\xc9\x75\xf7")}},
        /* 1: add %eax,%ebx; dec %ecx; jne 1b  |  1: mov %eax,%edx; add %edx,%ebx; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x01\xc3\xff\xc9\x75\xfa"), BYTES("\x89\xc2\x01\xd3\xff\xc9\x75\xf8")}},
        /* 1: mov (%rbx),<%rdx|%r8>; lea 1(<%rdx|%r8>),%rdi; call *%r14; dec %ecx; jne 1b */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\x8b\x13\x48\x8d\x7a\x01\x41\xff\xd6\xff\xc9\x75\xf2"),
                  BYTES("\x4c\x8b\x03\x49\x8d\x78\x01\x41\xff\xd6\xff\xc9\x75\xf2")}},
        /* fadd d0, d0, d1  |  fadd d0, d1, d0 */
        {.architecture = "aarch64", .code = {BYTES("\x00\x28\x61\x1e"), BYTES("\x20\x28\x60\x1e")}},
        /* ldr x0, #64  |  ldr x0, #128 */
        {.architecture = "aarch64", .code = {BYTES("\x00\x02\x00\x58"), BYTES("\x00\x04\x00\x58")}},
    };
    assert_all(all, COUNT_OF(all), KIND_NATIVE, true);
    assert_all(all, COUNT_OF(all), KIND_JIT, true);
}

TEST(pointers_move_only_in_generated_code)
{
    const struct versions all[] = {
        /* movabs $0x7f0012345678,%rax  |  movabs $0x7f0087654320,%rax */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\xb8\x78\x56\x34\x12\x00\x7f\x00\x00"),
                  BYTES("\x48\xb8\x20\x43\x65\x87\x00\x7f\x00\x00")}},
        /* movabs $0x7ff001230,%rax; mov 0x70(%rax),%eax  |  movabs $0x7ff005670,%rax; mov 0x70(%rax),%eax */
        {.architecture = "x86_64",
         .code = {BYTES("\x48\xb8\x30\x12\x00\xff\x07\x00\x00\x00\x8b\x40\x70"),
                  BYTES("\x48\xb8\x70\x56\x00\xff\x07\x00\x00\x00\x8b\x40\x70")}},
        /* mov x9, #0x1230; movk x9, #0xf000, lsl #16; ldr w0, [x9, #8], and the same with other numbers */
        {.architecture = "aarch64",
         .code = {BYTES("\x09\x46\x82\xd2\x09\x00\xbe\xf2\x20\x09\x40\xb9"),
                  BYTES("\x09\xce\x8a\xd2\x29\x00\xbe\xf2\x20\x09\x40\xb9")}},
    };
    assert_all(all, COUNT_OF(all), KIND_NATIVE, false);
    assert_all(all, COUNT_OF(all), KIND_JIT, true);
}

RUN_TESTS(CASE(different_code_is_never_the_same), CASE(registers_spill_slots_and_distances_to_data_are_no_change),
          CASE(every_input_of_an_instruction_or_a_call_counts), CASE(what_comes_into_a_loop_counts),
          CASE(number_in_a_name_counts_if_both_sides_have_that_name), CASE(pointers_move_only_in_generated_code))
