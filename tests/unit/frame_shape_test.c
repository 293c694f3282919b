#include "support.h"

#include "isa/isa.h"
#include "unwind/frame_shape.h"

enum { BASE = 0x1000 };

static struct bytes code_at(void *context, uint64_t address)
{
    const struct bytes *code = context;
    uint64_t offset = address - BASE;
    return offset < code->size ? (struct bytes){.data = code->data + offset, .size = code->size - offset}
                               : (struct bytes){0};
}

static struct frame_shape shape_on(const char *isa, struct bytes code, uint64_t offset)
{
    const struct shape_search search = {.convention = call_convention_find(isa_find(isa)),
                                        .reader = {.at = code_at, .context = &code},
                                        .step_limit = 1000};
    return frame_shape_find(&search, BASE + offset);
}

static struct frame_shape shape_at(struct bytes code, uint64_t offset)
{
    return shape_on("x86_64", code, offset);
}

/* A `pointer_offset` of -1 is a frame pointer that is still the caller's. */
static void assert_offsets(struct bytes code, uint64_t offset, uint32_t return_offset, int pointer_offset)
{
    struct frame_shape shape = shape_at(code, offset);
    assert_int_equal(shape.kind, SHAPE_BY_OFFSET);
    assert_int_equal(shape.return_offset, return_offset);
    assert_int_equal(shape.pointer_offset, pointer_offset);
}

TEST(return_address_is_found_all_through_a_prologue_and_an_epilogue)
{
    /* push rbp; mov rbp, rsp; and rsp, -32; nop; leave; ret */
    struct bytes code = BYTES("\x55\x48\x89\xe5\x48\x83\xe4\xe0\x90\xc9\xc3");
    assert_offsets(code, 0, 0, -1);
    assert_offsets(code, 1, 8, 0);
    assert_int_equal(shape_at(code, 8).kind, SHAPE_BY_POINTER);
    assert_offsets(code, 10, 0, -1);
}

TEST(frame_pointer_that_is_yet_to_be_saved_is_not_read)
{
    /* As C2 has it: sub rsp, 0x18; mov [rsp+0x10], rbp; xor ebp, ebp; add rsp, 0x10; pop rbp; ret */
    struct bytes code = BYTES("\x48\x83\xec\x18\x48\x89\x6c\x24\x10\x31\xed\x48\x83\xc4\x10\x5d\xc3");
    assert_offsets(code, 0, 0, -1);
    assert_offsets(code, 4, 0x18, -1);
    assert_offsets(code, 11, 0x18, 0x10);
}

TEST(search_leaves_a_loop_and_avoids_a_call_that_never_returns)
{
    /* loop: jz out; jnc loop; call abort; endbr64; ret; out: pop rbx; ret */
    assert_offsets(BYTES("\x74\x0c\x73\xfc\xe8\0\0\0\0\xf3\x0f\x1e\xfa\xc3\x5b\xc3"), 0, 8, -1);
}

TEST(code_that_does_not_return_has_no_shape)
{
    assert_int_equal(shape_at(BYTES("\xeb\xfe"), 0).kind, SHAPE_UNKNOWN);
    assert_int_equal(shape_at(BYTES("\x48\x29\xc4\xc3"), 0).kind, SHAPE_UNKNOWN); /* sub rsp, rax; ret */
    assert_int_equal(shape_at(BYTES("\xff\xe0"), 0).kind, SHAPE_STUB);
}

TEST(link_register_is_followed_to_the_stack_and_back)
{
    /* sub sp, sp, #0x30; stp x29, x30, [sp, #0x20]; bl .; ldp x29, x30, [sp, #0x20]; add sp, sp, #0x30; ret */
    static const uint32_t words[] = {0xd100c3ff, 0xa9027bfd, 0x94000000, 0xa9427bfd, 0x9100c3ff, 0xd65f03c0};
    static const struct {
        int32_t size, return_offset;
    } expected[] = {{0, IN_ITS_REGISTER}, {0x30, IN_ITS_REGISTER}, {0x30, 0x28},
                    {0x30, 0x28},         {0x30, IN_ITS_REGISTER}, {0, IN_ITS_REGISTER}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct frame_shape shape =
            shape_on("aarch64", (struct bytes){.data = (const uint8_t *)words, .size = sizeof words}, 4 * i);
        assert_int_equal(shape.kind, SHAPE_BY_OFFSET);
        assert_int_equal(shape.size, expected[i].size);
        assert_int_equal(shape.return_offset, expected[i].return_offset);
    }
}

TEST(random_bytes_give_a_shape_that_makes_sense)
{
    static const uint8_t likely[] = {0x55, 0x5d, 0x48, 0x83, 0xc4, 0xec, 0x89,
                                     0xe5, 0xc9, 0xc3, 0x74, 0x02, 0x53, 0x5b};
    for (uint64_t round = 0, seed = 1; round < 3000; round++) {
        uint8_t code[48];
        for (size_t i = 0; i < sizeof code; i++)
            code[i] = i % 7 ? likely[random_below(&seed, sizeof likely)] : (uint8_t)random_below(&seed, 256);
        struct frame_shape shape = shape_at((struct bytes){.data = code, .size = sizeof code}, 0);
        assert_true(shape.kind != SHAPE_BY_OFFSET ||
                    (shape.pointer_offset < shape.size && shape.return_offset < shape.size));
    }
}

RUN_TESTS(CASE(return_address_is_found_all_through_a_prologue_and_an_epilogue),
          CASE(frame_pointer_that_is_yet_to_be_saved_is_not_read),
          CASE(search_leaves_a_loop_and_avoids_a_call_that_never_returns), CASE(code_that_does_not_return_has_no_shape),
          CASE(link_register_is_followed_to_the_stack_and_back), CASE(random_bytes_give_a_shape_that_makes_sense))
