#include "timer/thread_state_macos.h"

#include <stddef.h>
#include <string.h>

#define GET(thread, flavor, state)                                                                                     \
    (thread_get_state(thread, flavor, (thread_state_t) & (state),                                                      \
                      &(mach_msg_type_number_t){sizeof(state) / sizeof(natural_t)}) == KERN_SUCCESS)

enum { PAGE = 4096, VECTOR = 16 };

#ifdef __aarch64__
#define STATE_FLAVOR ARM_THREAD_STATE64
#define PROGRAM_COUNTER(state) (uint64_t) arm_thread_state64_get_pc(state)
typedef arm_thread_state64_t general_registers;

static uint64_t copy_registers(thread_t thread, const general_registers *state, struct timer_thread_copy *copy)
{
    const uint64_t rest[] = {(uint64_t)arm_thread_state64_get_fp(*state), (uint64_t)arm_thread_state64_get_lr(*state),
                             (uint64_t)arm_thread_state64_get_sp(*state), PROGRAM_COUNTER(*state)};
    arm_neon_state64_t floats = {0};
    memcpy(copy->registers, state->__x, sizeof state->__x);
    memcpy(copy->registers + sizeof state->__x / sizeof *state->__x, rest, sizeof rest);
    copy->flags = state->__cpsr;
    copy->vector_count = GET(thread, ARM_NEON_STATE64, floats) ? 32 : 0;
    copy->has_other_rounding = floats.__fpcr & 3 << 22;
    memcpy(copy->vectors, floats.__v, sizeof floats.__v);
    return rest[2];
}
#else
#define STATE_FLAVOR x86_THREAD_STATE64
#define PROGRAM_COUNTER(state) (state).__rip
typedef x86_thread_state64_t general_registers;

static uint64_t copy_registers(thread_t thread, const general_registers *state, struct timer_thread_copy *copy)
{
    const uint64_t in_order[] = {state->__r8,  state->__r9,  state->__r10, state->__r11, state->__r12, state->__r13,
                                 state->__r14, state->__r15, state->__rdi, state->__rsi, state->__rbp, state->__rbx,
                                 state->__rdx, state->__rax, state->__rcx, state->__rsp, state->__rip};
    x86_float_state64_t floats = {0};
    memcpy(copy->registers, in_order, sizeof in_order);
    copy->flags = state->__rflags;
    copy->vector_count = GET(thread, x86_FLOAT_STATE64, floats) ? 16 : 0;
    copy->has_other_rounding = floats.__fpu_mxcsr & 3 << 13;
    memcpy(copy->vectors, (const char *)&floats + offsetof(x86_float_state64_t, __fpu_xmm0), (size_t)16 * VECTOR);
    return state->__rsp;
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

uint64_t thread_state_read(thread_t thread, struct timer_thread_copy *copy)
{
    general_registers state;
    if (copy)
        copy->stack_size = 0;
    if (!GET(thread, STATE_FLAVOR, state))
        return 0;
    if (copy) {
        uint64_t bottom = copy_registers(thread, &state, copy);
        size_t copied = copy_memory(copy->stack, bottom - TIMER_RED_ZONE, sizeof copy->stack);
        copy->vector_size = VECTOR;
        copy->red_zone_size = TIMER_RED_ZONE;
        copy->stack_size = copied > TIMER_RED_ZONE ? copied - TIMER_RED_ZONE : 0;
    }
    return PROGRAM_COUNTER(state);
}
