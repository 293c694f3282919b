#include "timer/thread_copy.h"

#include "timer/ring.h"
#include "timer/stack_copy.h"

#include <string.h>

#ifdef __aarch64__
enum { FLOATS_MAGIC = 0x46508001, ROUNDING_BITS = 3 << 22, RED_ZONE = 0 };

/* The first of the records that follow the general registers is always this one. */
struct floats {
    uint32_t magic, size, status, control;
    uint8_t vectors[32][16];
};

static uintptr_t copy_registers(const ucontext_t *context, struct timer_thread_copy *copy)
{
    const struct floats *floats = (const void *)context->uc_mcontext.__reserved;
    memcpy(copy->registers, &context->uc_mcontext.regs, sizeof context->uc_mcontext.regs);
    copy->registers[31] = context->uc_mcontext.sp;
    copy->registers[32] = context->uc_mcontext.pc;
    copy->flags = context->uc_mcontext.pstate;
    copy->vector_count = floats->magic == FLOATS_MAGIC ? 32 : 0;
    copy->vector_size = sizeof *floats->vectors;
    copy->has_other_rounding = floats->control & ROUNDING_BITS;
    memcpy(copy->vectors, floats->vectors, sizeof floats->vectors);
    return context->uc_mcontext.sp;
}
#else
#include <cpuid.h>

/* These are places in the area that xsave writes, and the numbers of its parts. */
enum { MAGIC_OFFSET = 464, OFFERED_OFFSET = 472, PRESENT_OFFSET = 512, AREA_MAGIC = 0x46505853 };
enum { PART_XMM = 1, PART_YMM, PART_HIGH_REGISTERS = 7 };
enum { ROUNDING_BITS = 3 << 13, RED_ZONE = TIMER_RED_ZONE, XMM = 16, YMM = 32, ZMM = 64 };

/* Processors differ in where this part is. cpuid is slow in a virtual machine, so it is asked once. */
static size_t offset_of_high_registers(void)
{
    static unsigned offset;
    unsigned size, flags, unused;
    if (!offset)
        __cpuid_count(0xd, PART_HIGH_REGISTERS, size, offset, flags, unused);
    return offset;
}

/* A part that is offered and not present is all zeros. */
static void copy_vectors(const struct _libc_fpstate *floats, struct timer_thread_copy *copy)
{
    enum { YMM_OFFSET = 576 };
    const uint8_t *area = (const uint8_t *)floats;
    uint32_t magic;
    uint64_t offered = 0, present = 1 << PART_XMM;
    memcpy(&magic, area + MAGIC_OFFSET, sizeof magic);
    if (magic == AREA_MAGIC) {
        memcpy(&offered, area + OFFERED_OFFSET, sizeof offered);
        memcpy(&present, area + PRESENT_OFFSET, sizeof present);
    }
    copy->vector_size = YMM;
    copy->vector_count = offered >> PART_HIGH_REGISTERS & 1 ? 32 : 16;
    memset(copy->vectors, 0, copy->vector_count * YMM);
    for (size_t i = 0; i < 16; i++) {
        if (present >> PART_XMM & 1)
            memcpy(copy->vectors + i * YMM, &floats->_xmm[i], XMM);
        if ((offered & present) >> PART_YMM & 1)
            memcpy(copy->vectors + i * YMM + XMM, area + YMM_OFFSET + i * XMM, XMM);
        if ((offered & present) >> PART_HIGH_REGISTERS & 1)
            memcpy(copy->vectors + (16 + i) * YMM, area + offset_of_high_registers() + i * ZMM, YMM);
    }
    copy->has_other_rounding = floats->mxcsr & ROUNDING_BITS;
}

static uintptr_t copy_registers(const ucontext_t *context, struct timer_thread_copy *copy)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    memcpy(copy->registers, registers, (REG_RIP + 1) * sizeof *registers);
    copy->flags = (uint64_t)registers[REG_EFL];
    copy->vector_count = 0;
    if (context->uc_mcontext.fpregs)
        copy_vectors(context->uc_mcontext.fpregs, copy);
    return (uintptr_t)registers[REG_RSP];
}
#endif

void thread_copy_take(const ucontext_t *context, const struct timer_slot *sample)
{
    struct timer_thread_copy *copy = ring_begin_thread_copy(sample->time);
    if (!copy)
        return;
    uintptr_t bottom = copy_registers(context, copy);
    copy->thread_pointer = (uintptr_t)__builtin_thread_pointer();
    copy->stack_size = stack_copy_top(copy->stack + TIMER_RED_ZONE, bottom, TIMER_THREAD_STACK);
    copy->red_zone_size = copy->stack_size ? stack_copy_below(copy->stack + TIMER_RED_ZONE, bottom, RED_ZONE) : 0;
    ring_finish_thread_copy(copy, sample);
}
