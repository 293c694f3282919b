#include "timer/thread_state_macos.h"

#include "timer/ring.h"

#include <stddef.h>
#include <string.h>

#define GET(thread, flavor, state)                                                                                     \
    (thread_get_state(thread, flavor, (thread_state_t) & (state),                                                      \
                      &(mach_msg_type_number_t){sizeof(state) / sizeof(natural_t)}) == KERN_SUCCESS)

/* A stack of unknown size, such as a coroutine's, gets less than one whose top is known. */
enum { PAGE = 4096, VECTOR = 16, FRAME_RECORD = 16, UNKNOWN_STACK_COPY = 64 << 10, LARGEST_KNOWN_STACK = 8 << 20 };

/* The values are in the order of a signal's context on Linux. */
struct general_registers {
    uint64_t values[TIMER_REGISTER_LIMIT], flags;
};

#ifdef __aarch64__
enum { STACK_POINTER = 31, PROGRAM_COUNTER = 32 };

static bool read_registers(thread_t thread, struct general_registers *registers)
{
    arm_thread_state64_t state;
    if (!GET(thread, ARM_THREAD_STATE64, state))
        return false;
    const uint64_t rest[] = {(uint64_t)arm_thread_state64_get_fp(state), (uint64_t)arm_thread_state64_get_lr(state),
                             (uint64_t)arm_thread_state64_get_sp(state), (uint64_t)arm_thread_state64_get_pc(state)};
    memcpy(registers->values, state.__x, sizeof state.__x);
    memcpy(registers->values + sizeof state.__x / sizeof *state.__x, rest, sizeof rest);
    registers->flags = state.__cpsr;
    return true;
}

static void copy_vectors(thread_t thread, struct timer_thread_copy *copy)
{
    arm_neon_state64_t floats = {0};
    copy->vector_count = GET(thread, ARM_NEON_STATE64, floats) ? 32 : 0;
    copy->has_other_rounding = floats.__fpcr & 3 << 22;
    memcpy(copy->vectors, floats.__v, sizeof floats.__v);
}
#else
enum { STACK_POINTER = 15, PROGRAM_COUNTER = 16 };

static bool read_registers(thread_t thread, struct general_registers *registers)
{
    x86_thread_state64_t state;
    if (!GET(thread, x86_THREAD_STATE64, state))
        return false;
    *registers = (struct general_registers){.values = {state.__r8, state.__r9, state.__r10, state.__r11, state.__r12,
                                                       state.__r13, state.__r14, state.__r15, state.__rdi, state.__rsi,
                                                       state.__rbp, state.__rbx, state.__rdx, state.__rax, state.__rcx,
                                                       state.__rsp, state.__rip},
                                            .flags = state.__rflags};
    return true;
}

static void copy_vectors(thread_t thread, struct timer_thread_copy *copy)
{
    x86_float_state64_t floats = {0};
    copy->vector_count = GET(thread, x86_FLOAT_STATE64, floats) ? 16 : 0;
    copy->has_other_rounding = floats.__fpu_mxcsr & 3 << 13;
    memcpy(copy->vectors, (const char *)&floats + offsetof(x86_float_state64_t, __fpu_xmm0), (size_t)16 * VECTOR);
}
#endif

/* The kernel copies all of a range or none, so this goes a page at a time, up to the end of the stack. */
static size_t copy_memory(uint8_t *to, uint64_t from, size_t limit)
{
    size_t done = 0;
    for (size_t part; done < limit; done += part) {
        part = PAGE - (from + done) % PAGE;
        part = part < limit - done ? part : limit - done;
        if (vm_read_overwrite(mach_task_self(), from + done, part, (vm_address_t)(to + done), &(vm_size_t){0}) !=
            KERN_SUCCESS)
            break;
    }
    return done;
}

static void copy_thread(thread_t thread, const struct general_registers *registers, struct timer_thread_copy *copy)
{
    size_t copied = copy_memory(copy->stack, registers->values[STACK_POINTER] - TIMER_RED_ZONE, sizeof copy->stack);
    memcpy(copy->registers, registers->values, sizeof copy->registers);
    copy_vectors(thread, copy);
    copy->flags = registers->flags;
    copy->vector_size = VECTOR;
    copy->red_zone_size = TIMER_RED_ZONE;
    copy->stack_size = copied > TIMER_RED_ZONE ? copied - TIMER_RED_ZONE : 0;
}

static size_t size_of_whole_stack(uint64_t bottom, struct stack_tops tops)
{
    uint64_t to_arguments = tops.arguments - bottom, to_data = tops.thread_data - bottom;
    uint64_t distance = to_arguments < to_data ? to_arguments : to_data;
    return distance >= LARGEST_KNOWN_STACK ? UNKNOWN_STACK_COPY
           : distance < TIMER_COPY_LIMIT   ? distance
                                           : TIMER_COPY_LIMIT;
}

/* Returns the head of the ring of stacks after the copy, or 0 if none was made. */
static uint64_t copy_stack(const struct general_registers *registers, struct stack_tops tops)
{
    uint64_t bottom = registers->values[STACK_POINTER], end = 0;
    size_t size = ring_wants_whole_stacks() ? size_of_whole_stack(bottom, tops) : TIMER_TOP_SIZE;
    size_t room = (size + FRAME_RECORD - 1) & -(size_t)FRAME_RECORD;
    uint8_t *to = ring_claim_stack(room + sizeof(struct timer_stack), &end);
    if (!to)
        return 0;
    struct timer_stack *tail = (struct timer_stack *)(void *)(to + room);
    memcpy(tail->registers, registers->values, sizeof tail->registers);
    tail->room = room;
    tail->size = copy_memory(to, bottom, size);
    return end;
}

bool thread_state_read(thread_t thread, struct stack_tops tops, struct timer_slot *slot, struct timer_thread_copy *copy)
{
    struct general_registers registers;
    if (copy)
        copy->stack_size = 0;
    if (!read_registers(thread, &registers) || !registers.values[PROGRAM_COUNTER])
        return false;
    slot->sample.address = registers.values[PROGRAM_COUNTER];
    slot->sample.stack_end = copy_stack(&registers, tops);
    if (copy)
        copy_thread(thread, &registers, copy);
    return true;
}
