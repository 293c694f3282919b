#include "support.h"

#include "analyze/code/code_analysis.h"
#include "analyze/loops/llvm_processors.h"

static struct report *report_of_loop(const char *architecture, struct bytes bytes, uint64_t hot_offset)
{
    struct draft draft = draft_new(0);
    draft_add_code(&draft, (struct code_record){.name = "f", .address = 0x1000, .pid = 1, .time = 1}, bytes);
    draft_add_sample(&draft, 1, 0x1000 + hot_offset, 2);
    writer_add_property(draft.writer, "architecture", architecture);
    return report_from_draft(&draft, NULL, NULL);
}

TEST(aarch64_loops_tell_their_shape)
{
    /* The code is: ldp w4, w5, [x0], #8; eor w2, w2, w4; eor w2, w2, w5; cmp x0, x1; b.ne; ret. */
    static const uint32_t unrolled[] = {0x28c11404, 0x4a040042, 0x4a050042, 0xeb01001f, 0x54ffff81, 0xd65f03c0};
    /* The code is: ldr q1, [x0, x3]; add v0.4s, v0.4s, v1.4s; add x3, x3, #16; cmp x3, x1; b.ne; ret. */
    static const uint32_t vectors[] = {0x3ce36801, 0x4ea18400, 0x91004063, 0xeb01007f, 0x54ffff81, 0xd65f03c0};
    AUTO_POINTER(report_discard)
    struct report *first =
        report_of_loop("aarch64", (struct bytes){.data = (const uint8_t *)unrolled, .size = sizeof unrolled}, 8);
    AUTO_POINTER(report_discard)
    struct report *second =
        report_of_loop("aarch64", (struct bytes){.data = (const uint8_t *)vectors, .size = sizeof vectors}, 8);
    assert_true(first->loops.items[0]->unroll == 2 && !first->loops.items[0]->vector_bits);
    assert_true(second->loops.items[0]->unroll == 1 && second->loops.items[0]->vector_bits == 128);
}

TEST(scalar_code_in_vector_registers_is_not_vectorised)
{
    /*
     * The code is: vmovd %ecx,%xmm0; vcvtdq2pd %xmm0,%xmm0; vxorpd %xmm2,%xmm0,%xmm0; vaddsd %xmm0,%xmm1,%xmm1; dec
     * %ecx; jne; ret.
     */
    AUTO_POINTER(report_discard)
    struct report *report = report_of_loop(
        "x86_64", BYTES("\xc5\xf9\x6e\xc1\xc5\xfa\xe6\xc0\xc5\xf9\x57\xc2\xc5\xf3\x58\xc8\xff\xc9\x75\xec\xc3"), 8);
    assert_true(report->loops.items[0]->has_shape && !report->loops.items[0]->vector_bits);
}

TEST(a_loop_that_adds_up_lanes_one_by_one_is_mostly_scalar)
{
    /* The code is: vmulps %xmm2,%xmm3,%xmm1; vaddss %xmm1,%xmm0,%xmm0, twice; dec %ecx; jne; ret. */
    AUTO_POINTER(report_discard)
    struct report *report =
        report_of_loop("x86_64", BYTES("\xc5\xe0\x59\xca\xc5\xfa\x58\xc1\xc5\xfa\x58\xc1\xff\xc9\x75\xf0\xc3"), 8);
    assert_true(report->loops.items[0]->has_some_vectors && !report->loops.items[0]->vector_bits);
}

static void assert_chain(const char *architecture, struct bytes bytes, uint32_t instruction_count, int cycles)
{
    AUTO_POINTER(report_discard) struct report *report = report_of_loop(architecture, bytes, 4);
    assert_int_equal(report->loops.items[0]->chain.instruction_count, instruction_count);
    assert_int_equal((int)report->loops.items[0]->chain.cycles, cycles);
    uint32_t marked = 0;
    vector_each (listed, &report->listed.items[0]->listing)
        marked += listed->is_in_chain;
    assert_int_equal(marked, instruction_count);
}

TEST(x86_loops_tell_the_chain_that_they_carry)
{
    /* vmulss %xmm2,%xmm3,%xmm1; vaddss %xmm1,%xmm0,%xmm0; dec %ecx; jne: only the sum is carried. */
    assert_chain("x86_64", BYTES("\xc5\xe2\x59\xca\xc5\xfa\x58\xc1\xff\xc9\x75\xf4\xc3"), 1, 3);
    /* vxorps %xmm0,%xmm0,%xmm0 in place of the product breaks it. */
    assert_chain("x86_64", BYTES("\xc5\xf8\x57\xc0\xc5\xfa\x58\xc1\xff\xc9\x75\xf4\xc3"), 0, 0);
    /* mov 8(%rax),%rax; dec %ecx; jne: a load gives the next address. */
    assert_chain("x86_64", BYTES("\x48\x8b\x40\x08\xff\xc9\x75\xf8\xc3"), 1, 4);
    /* vaddss (%rdi),%xmm1,%xmm0; vmovss %xmm0,(%rdi); dec %ecx; jne: the sum goes through memory. */
    assert_chain("x86_64", BYTES("\xc5\xf2\x58\x07\xc5\xfa\x11\x07\xff\xc9\x75\xf4\xc3"), 2, 7);
}

TEST(aarch64_loops_tell_the_chain_that_they_carry)
{
    /* Each has one or two instructions before: subs w1, w1, #1; b.ne; ret. */
    static const struct {
        uint32_t first, second, instruction_count;
        int cycles;
    } loops[] = {
        {0x1e630841, 0x1e612800, 1, 3}, /* fmul d1, d2, d3; fadd d0, d0, d1 */
        {0x1f420020, 0xd503201f, 1, 4}, /* fmadd d0, d1, d2, d0; nop */
        {0x4e22cc20, 0xd503201f, 1, 4}, /* fmla v0.4s, v1.4s, v2.4s; nop */
        {0xca020000, 0x9b037c00, 2, 4}, /* eor x0, x0, x2; mul x0, x0, x3 */
        {0x9b030040, 0xd503201f, 0, 0}, /* madd x0, x2, x3, x0; nop: the sum is added last */
        {0x9e620000, 0x1e600802, 0, 0}, /* scvtf d0, x0; fmul d2, d0, d0 */
    };
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        const uint32_t words[] = {loops[i].first, loops[i].second, 0x71000421, 0x54ffffa1, 0xd65f03c0};
        assert_chain("aarch64", (struct bytes){.data = (const uint8_t *)words, .size = sizeof words},
                     loops[i].instruction_count, loops[i].cycles);
    }
}

TEST(processors_have_llvms_names)
{
    assert_string_equal(llvm_processor_name("AuthenticAMD-25-1"), "znver3");
    assert_string_equal(llvm_processor_name("AuthenticAMD-25-17"), "znver4");
    assert_string_equal(llvm_processor_name("GenuineIntel-6-143"), "sapphirerapids");
    assert_string_equal(llvm_processor_name("0x41-0xd0c"), "neoverse-n1");
    assert_null(llvm_processor_name("GenuineIntel-6-1"));
    assert_null(llvm_processor_name(NULL));
}

static bool reaches_without(const struct flow_graph *graph, uint32_t from, uint32_t to, uint32_t avoided, bool *seen)
{
    if (from == NO_INDEX || from == avoided || seen[from])
        return false;
    seen[from] = true;
    const uint32_t *next = graph->blocks.items[from].successors;
    return from == to || reaches_without(graph, next[0], to, avoided, seen) ||
           reaches_without(graph, next[1], to, avoided, seen);
}

TEST(a_block_dominates_those_that_cannot_be_reached_without_it)
{
    enum { COUNT = 14 };
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        AUTO(vector_free) disassembly instructions = {0};
        AUTO(flow_graph_free) struct flow_graph graph = {0};
        for (uint32_t i = 0; i < COUNT; i++)
            vector_push(&instructions, {.instruction = {.address = i,
                                                        .target = random_below(&seed, COUNT),
                                                        .length = 1,
                                                        .flow = random_below(&seed, 4) ? FLOW_BRANCH : FLOW_JUMP,
                                                        .has_target = true},
                                        .offset = i});
        disassembly_set_jump_targets(&instructions);
        flow_graph_build(&graph, &instructions, &(table_jump_vector){0});
        for (uint32_t below = 0; below < COUNT; below++)
            for (uint32_t above = 0; above < COUNT && reaches_without(&graph, 0, below, NO_INDEX, (bool[COUNT]){0});
                 above++)
                assert_int_equal(flow_graph_dominates(&graph, above, below),
                                 !reaches_without(&graph, 0, below, above, (bool[COUNT]){0}));
    }
}

RUN_TESTS(CASE(a_loop_that_adds_up_lanes_one_by_one_is_mostly_scalar), CASE(x86_loops_tell_the_chain_that_they_carry),
          CASE(aarch64_loops_tell_the_chain_that_they_carry), CASE(processors_have_llvms_names),
          CASE(aarch64_loops_tell_their_shape), CASE(scalar_code_in_vector_registers_is_not_vectorised),
          CASE(a_block_dominates_those_that_cannot_be_reached_without_it))
