#include "support.h"

#include "analyze/code/code_analysis.h"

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

RUN_TESTS(CASE(aarch64_loops_tell_their_shape), CASE(scalar_code_in_vector_registers_is_not_vectorised),
          CASE(a_block_dominates_those_that_cannot_be_reached_without_it))
