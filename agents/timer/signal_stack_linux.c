#include "timer/signal_stack.h"

#include "preload/symbols.h"
#include "timer/kernel.h"
#include "timer/ring.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#ifdef __aarch64__
enum { USUAL_FRAME_SIZE = 5120, GUARD_SIZE = 64 << 10 };
#else
enum { USUAL_FRAME_SIZE = 3632, GUARD_SIZE = 4 << 10 };
#endif

enum {
    /* Go adopts a stack that it finds, and the program's own SA_ONSTACK handlers run on it too. */
    STACK_SIZE = 128 << 10,
    HANDLER_SIZE = 3 << 10,
    AMX_TILES_SIZE = 8 << 10,
    AUXILIARY_FRAME_SIZE = 51, /* This is AT_MINSIGSTKSZ, which older headers lack. */
};

static size_t frame_size(void)
{
    size_t size = NEXT(getauxval) ? NEXT(getauxval)(AUXILIARY_FRAME_SIZE) : 0;
#ifdef __x86_64__
    /* The kernel counts AMX's tiles, but saves them only for the few programs that ask to use them. */
    size -= size > AMX_TILES_SIZE ? AMX_TILES_SIZE : 0;
#endif
    return size ? size : USUAL_FRAME_SIZE;
}

/* A local array may be out of scope while it is still the alternate stack. A thread's descriptor is above its stack. */
static bool is_local_array(const struct thread *thread, const stack_t *stack)
{
    bool is_main = thread->tid == KERNEL(getpid);
    uintptr_t address = (uintptr_t)stack->ss_sp;
    return address > (uintptr_t)__builtin_frame_address(0) && (is_main || address < NEXT(pthread_self)());
}

static bool install(struct thread *thread)
{
    if (!thread->signal_stack) {
        long memory = KERNEL(mmap, NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1);
        if (memory < 0)
            return false;
        KERNEL(mprotect, memory, GUARD_SIZE, PROT_NONE);
        thread->signal_stack = (char *)memory + GUARD_SIZE;
    }
    stack_t stack = {.ss_sp = thread->signal_stack, .ss_size = STACK_SIZE};
    return KERNEL(sigaltstack, &stack) == 0;
}

static enum timer_problem provide_stack(struct thread *thread)
{
    stack_t stack = {0};
    if (KERNEL(sigaltstack, NULL, &stack))
        return TIMER_REFUSED;
    if (stack.ss_flags & SS_DISABLE)
        return install(thread) ? TIMER_NO_PROBLEM : TIMER_NO_MEMORY;
    bool is_safe = stack.ss_sp == thread->signal_stack ||
                   (stack.ss_size >= frame_size() + HANDLER_SIZE && !is_local_array(thread, &stack));
    return is_safe ? TIMER_NO_PROBLEM : TIMER_SIGNAL_STACK;
}

void signal_stack_settle(struct thread *thread)
{
    enum timer_problem problem = provide_stack(thread);
    if (problem) {
        threads_stop_timer(thread);
        ring_report_problem(problem);
    } else {
        threads_start_timer(thread);
    }
}

bool signal_stack_remove(const struct thread *thread)
{
    stack_t stack = {0};
    KERNEL(sigaltstack, NULL, &stack);
    return stack.ss_sp != thread->signal_stack || KERNEL(sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}) == 0;
}

void signal_stack_hide(stack_t *answer)
{
    for (struct thread *thread = NULL; answer->ss_size == STACK_SIZE && (thread = threads_next(thread));)
        if (answer->ss_sp == thread->signal_stack)
            *answer = (stack_t){.ss_flags = SS_DISABLE};
}
