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
        *subject = (struct diff_subject){.code = (*whole)->code, .loop = (*whole)->listing.items->loop};
        vector_each (listed, &(*whole)->listing)
            vector_push(&subject->instructions, listed);
    }
    AUTO(diff_free) struct diff diff = {0};
    diff_align(&diff.arena, profile->isa, &region);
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
          CASE(pointers_move_only_in_generated_code))
