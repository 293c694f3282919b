/* The input as a process: its registers, its code, its unwind rules and its stack. No walk may crash or go on for ever.
 */
#include "fuzz.h"

#include "base/cursor.h"
#include "isa/isa.h"
#include "unwind/unwinder.h"

/* Each piece of code has a kind and a frame of its own. The input is at every multiple of its size. */
enum { BASE = 0x10000, PIECE = 16, STEP_LIMIT = 50 };

struct process {
    const struct call_convention *convention;
    struct bytes memory;
    struct rule_operation operations[3];
    struct rule_value saved;
    struct frame_rule rule;
};

static uint8_t byte_at(const struct process *process, uint64_t address)
{
    return process->memory.data[address % process->memory.size];
}

static const struct frame_rule *rule_of(struct process *process, uint64_t start)
{
    uint8_t flags = byte_at(process, start + 2);
    for (size_t i = 0; i < COUNT_OF(process->operations); i++)
        process->operations[i] =
            (struct rule_operation){.code = byte_at(process, start + 3 + 2 * i),
                                    .first = (uint64_t)(int8_t)byte_at(process, start + 4 + 2 * i)};
    process->saved = (struct rule_value){.number = process->convention->return_column,
                                         .base = NO_DWARF_REGISTER,
                                         .is_in_memory = true,
                                         .offset = -STACK_WORD};
    process->rule = (struct frame_rule){
        .frame_address = {.base = flags & 1 ? process->convention->frame_pointer : process->convention->stack_pointer,
                          .offset = (int64_t)byte_at(process, start + 1) % 8 * STACK_WORD,
                          .expression = {.operations = process->operations, .count = flags >> 1 & 3}},
        .saved = &process->saved,
        .saved_count = 1,
        .is_signal_frame = flags & 8,
        .switches_stacks = flags & 16};
    return flags & 32 ? NULL : &process->rule;
}

static struct frame_layout layout_at(void *context, uint64_t address)
{
    uint64_t start = address / PIECE * PIECE;
    enum layout_kind kind = byte_at(context, start) % (LAYOUT_INTERPRETER_RETURN + 1);
    return (struct frame_layout){.kind = kind,
                                 .rule = kind == LAYOUT_NATIVE ? rule_of(context, start) : NULL,
                                 .start = start,
                                 .end = start + PIECE,
                                 .frame_size = byte_at(context, start + 1) % 8U * STACK_WORD,
                                 .complete_at = start + byte_at(context, start + 2) % PIECE,
                                 .stubs_at = kind == LAYOUT_JAVA_METHOD ? start + PIECE - 2 : 0,
                                 .interrupts_caller = byte_at(context, start + 3) & 1};
}

static struct bytes code_at(void *context, uint64_t address)
{
    struct bytes memory = ((const struct process *)context)->memory;
    return (struct bytes){.data = memory.data + address % memory.size, .size = memory.size - address % memory.size};
}

static struct frame_shape shape_at(void *context, uint64_t address)
{
    const struct shape_search search = {.convention = ((const struct process *)context)->convention,
                                        .reader = {.at = code_at, .context = context},
                                        .step_limit = STEP_LIMIT};
    return frame_shape_find(&search, address);
}

static uint64_t function_at(void *context, uint64_t address)
{
    return address / PIECE * PIECE;
}

static struct bytecode_range bytecodes_of(void *context, uint64_t method)
{
    return (struct bytecode_range){.start = method, .size = byte_at(context, method)};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = cursor_over((struct bytes){.data = data, .size = size});
    struct process process = {.convention =
                                  call_convention_find(isa_find(cursor_u8(&input) % 2 ? "aarch64" : "x86_64"))};
    struct snapshot snapshot = {.sample.mode = MODE_USER};
    for (unsigned number = 0; number < THREAD_REGISTER_COUNT; number++)
        registers_set(&snapshot.registers, number, BASE + STACK_WORD * (uint64_t)cursor_u8(&input));
    snapshot.stack = process.memory = cursor_rest(&input);
    if (!process.memory.size)
        return 0;
    const struct address_space space = {.context = &process,
                                        .convention = process.convention,
                                        .layout_at = layout_at,
                                        .code_at = code_at,
                                        .shape_at = shape_at,
                                        .function_at = function_at,
                                        .bytecodes_of = bytecodes_of};
    AUTO(unwound_stack_free) struct unwound_stack stack = {0};
    unwind(&space, &snapshot, &stack);
    REQUIRE(stack.callers.count <= UNWOUND_DEPTH_LIMIT && stack.certain_count == stack.callers.count);
    unwind_bytecode(&space, &snapshot);
    return 0;
}
