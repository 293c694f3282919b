#include "timer/stack_copy.h"

#include "timer/kernel.h"
#include "timer/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

/* No page is smaller. A stack of unknown size, such as a coroutine's, gets less than one whose top is known. */
enum {
    PAGE = 4096,
    UNKNOWN_STACK_COPY = 64 << 10,
    LARGEST_KNOWN_STACK = 8 << 20,
    FRAME_RECORD = 16,
    NO_SUCH_ACTION = -1
};

enum { LARGEST_PAGE = 64 << 10, NOT_MAPPED = 0xfe, NO_ADDRESS = 0xff };

#ifdef __aarch64__
#define REGISTERS(context) (context)->uc_mcontext.regs
enum { REGISTER_COUNT = 33, STACK_POINTER = 31, FRAME_POINTER = 29 };
#else
#define REGISTERS(context) (context)->uc_mcontext.gregs
enum { REGISTER_COUNT = REG_RIP + 1, STACK_POINTER = REG_RSP, FRAME_POINTER = REG_RBP };
#endif

/* glibc's loader has this. musl's has not, and then the first thread's stack is one of unknown size. */
extern void *first_threads_top __asm__("__libc_stack_end") __attribute__((weak));

/* The kernel reads the new mask before it looks at the action, and changes nothing for one that it does not know. */
static bool is_readable(uintptr_t address)
{
    return KERNEL(rt_sigprocmask, NO_SUCH_ACTION, address & -(uintptr_t)PAGE, NULL, sizeof(uint64_t)) == -EINVAL &&
           address >= PAGE;
}

/* A thread's own data lies at the top of its stack, except in the first thread. Returns 0 if it is not known. */
static size_t distance_to_top(uintptr_t bottom)
{
    uintptr_t of_first = &first_threads_top ? (uintptr_t)first_threads_top + FRAME_RECORD - bottom : UINTPTR_MAX;
    if (of_first < LARGEST_KNOWN_STACK)
        return of_first;
    uintptr_t of_other = (uintptr_t)__builtin_thread_pointer() - bottom;
    return of_other < LARGEST_KNOWN_STACK && KERNEL(gettid) != KERNEL(getpid) ? of_other : 0;
}

/* Only memory without a gap up to the thread's own frames is sure to stay mapped. Else one page has to do. */
static size_t copy_directly(uint8_t *to, uintptr_t bottom, size_t size, bool ends_in_own_frames)
{
    size_t in_page = PAGE - bottom % PAGE, readable = 0;
    while (readable < size && is_readable(bottom + readable))
        readable += readable ? PAGE : in_page;
    if (readable < size || !ends_in_own_frames)
        size = !readable ? 0 : size < in_page ? size : in_page;
    memcpy(to, (const void *)bottom, size);
    return size;
}

/* This call stops at the first page that is not mapped. Older containers and emulators refuse it. */
static long read_by_kernel(uint8_t *to, uintptr_t from, size_t size)
{
    struct iovec here = {.iov_base = to, .iov_len = size}, there = {.iov_base = (void *)from, .iov_len = size};
    return KERNEL(process_vm_readv, KERNEL(gettid), &here, 1, &there, 1, 0);
}

/* mincore refuses an address that does not start a page, before it looks at anything else. */
static uintptr_t kernels_page_size(void)
{
    static _Atomic uintptr_t known;
    uintptr_t page = known;
    if (page)
        return page;
    uint8_t unused;
    for (page = PAGE; page < LARGEST_PAGE && KERNEL(mincore, page, 0, &unused) == -EINVAL;)
        page *= 4;
    known = page;
    return page;
}

/* It reads no page that is not in memory, since the program may serve such faults itself. Those hold no frames. */
static size_t copy_resident_pages(uint8_t *to, uintptr_t bottom, size_t size, bool ends_in_own_frames)
{
    /* The kernel's pages may be larger than PAGE, and it tells of those up to the first that is not mapped. */
    uint8_t states[TIMER_COPY_LIMIT / PAGE + 1];
    uintptr_t page = kernels_page_size();
    memset(states, NOT_MAPPED, sizeof states);
    KERNEL(mincore, bottom & -page, bottom % page + size, states);
    size_t done = 0;
    for (const uint8_t *state = states; done < size && *state != NOT_MAPPED;) {
        size_t end = done;
        uint8_t is_resident = *state & 1;
        for (; end < size && *state != NOT_MAPPED && (*state & 1) == is_resident; state++)
            end += page - (bottom + end) % page;
        size_t length = (end < size ? end : size) - done;
        long copied = (long)length;
        if (is_resident)
            copied = read_by_kernel(to + done, bottom + done, length);
        else
            memset(to + done, NO_ADDRESS, length);
        if (copied < 0 && !done)
            break;
        if (copied != (long)length)
            return done;
        done += length;
    }
    return done ? done : copy_directly(to, bottom, size, ends_in_own_frames);
}

uint64_t stack_copy_take(const ucontext_t *context)
{
    const uint64_t *registers = (const uint64_t *)REGISTERS(context);
    uintptr_t bottom = registers[STACK_POINTER], height = registers[FRAME_POINTER] - bottom;
    bool is_whole = ring_wants_whole_stacks(), has_frame_near = height <= TIMER_TOP_SIZE - FRAME_RECORD;
    size_t distance = is_whole ? distance_to_top(bottom) : 0,
           size = has_frame_near ? height + FRAME_RECORD : FRAME_RECORD;
    if (is_whole)
        size = !distance ? UNKNOWN_STACK_COPY : distance < TIMER_COPY_LIMIT ? distance : TIMER_COPY_LIMIT;
    size_t room = (size + FRAME_RECORD - 1) & -(size_t)FRAME_RECORD;
    uint64_t end = 0;
    uint8_t *to = ring_claim_stack(room + sizeof(struct timer_stack), &end);
    if (!to)
        return 0;
    struct timer_stack *tail = (struct timer_stack *)(void *)(to + room);
    memcpy(tail->registers, registers, REGISTER_COUNT * sizeof *registers);
    tail->room = room;
    tail->size = is_whole ? copy_resident_pages(to, bottom, size, size == distance)
                          : copy_directly(to, bottom, size, has_frame_near);
    return end;
}

size_t stack_copy_top(uint8_t *to, uintptr_t bottom, size_t limit)
{
    size_t distance = distance_to_top(bottom);
    bool is_near = distance && distance <= TIMER_COPY_LIMIT;
    size_t size = is_near ? distance : PAGE - bottom % PAGE;
    return copy_directly(to, bottom, size < limit ? size : limit, is_near);
}

size_t stack_copy_below(uint8_t *to, uintptr_t bottom, size_t limit)
{
    size_t size = bottom % PAGE < limit ? bottom % PAGE : limit;
    memcpy(to - size, (const void *)(bottom - size), size);
    return size;
}
