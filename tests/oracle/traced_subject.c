/* Steps an x86-64 program by ptrace. While one thread is stepped, all others stand still. */
#include "subject.h"

#include "base/file.h"
#include "capture/os/system.h"
#include "collect/os/process.h"
#include "isa/isa.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

/* These are places in the area that xsave writes, and the numbers of its parts. */
enum { XMM_OFFSET = 160, PARTS_OFFSET = 512, AREA_SIZE = 16384 };
enum { PART_XMM = 1, PART_YMM, PART_MASKS = 5, PART_ZMM, PART_HIGH_REGISTERS };

struct stopped_thread {
    pid_t tid;
    int signal;
};

struct traced {
    struct subject subject;
    pid_t pid, tid;
    VECTOR(struct stopped_thread) threads;
    cpu_set_t cores;
    unsigned stop_count;
    uint8_t area[AREA_SIZE];
};

static void exchange(void *ours, void *theirs, size_t size, bool writes)
{
    memcpy(writes ? theirs : ours, writes ? ours : theirs, size);
}

static size_t offset_of_part(unsigned part)
{
    static unsigned offsets[PART_HIGH_REGISTERS + 1];
    unsigned size, flags, unused;
    if (!offsets[part])
        __cpuid_count(0xd, part, size, offsets[part], flags, unused);
    return offsets[part];
}

static void exchange_vectors(struct traced *traced, struct thread_state *state, bool writes)
{
    struct iovec area = {.iov_base = traced->area, .iov_len = AREA_SIZE};
    INSIST(ptrace(PTRACE_GETREGSET, traced->tid, NT_X86_XSTATE, &area) == 0);
    for (size_t i = 0; i < 16; i++) {
        exchange(state->vectors[i], traced->area + XMM_OFFSET + 16 * i, 16, writes);
        if (traced->subject.vector_size > 16)
            exchange(state->vectors[i] + 16, traced->area + offset_of_part(PART_YMM) + 16 * i, 16, writes);
        if (!traced->subject.has_masks)
            continue;
        exchange(state->vectors[i] + 32, traced->area + offset_of_part(PART_ZMM) + 32 * i, 32, writes);
        exchange(state->vectors[16 + i], traced->area + offset_of_part(PART_HIGH_REGISTERS) + 64 * i, 64, writes);
        exchange(state->masks, traced->area + offset_of_part(PART_MASKS), sizeof state->masks, writes);
    }
    traced->area[PARTS_OFFSET] |= traced->subject.has_masks ? 0xe6 : traced->subject.vector_size > 16 ? 6 : 2;
    INSIST(!writes || ptrace(PTRACE_SETREGSET, traced->tid, NT_X86_XSTATE, &area) == 0);
}

static void exchange_state(struct traced *traced, struct thread_state *state, bool with_vectors, bool writes)
{
    struct user_regs_struct r;
    INSIST(ptrace(PTRACE_GETREGS, traced->tid, 0, &r) == 0);
    unsigned long long *in_order[] = {&r.rax, &r.rdx, &r.rcx, &r.rbx, &r.rsi, &r.rdi, &r.rbp, &r.rsp,
                                      &r.r8,  &r.r9,  &r.r10, &r.r11, &r.r12, &r.r13, &r.r14, &r.r15};
    for (size_t i = 0; i < COUNT_OF(in_order); i++)
        exchange(&state->registers.values[i], in_order[i], sizeof(uint64_t), writes);
    exchange(&state->registers.values[PROGRAM_COUNTER], &r.rip, sizeof(uint64_t), writes);
    exchange(&state->flags, &r.eflags, sizeof(uint64_t), writes);
    exchange(&state->thread_pointer, &r.fs_base, sizeof(uint64_t), writes);
    state->registers.known = 0xffff | UINT64_C(1) << PROGRAM_COUNTER;
    r.orig_rax = UINT64_MAX;
    INSIST(!writes || ptrace(PTRACE_SETREGS, traced->tid, 0, &r) == 0);
    if (with_vectors)
        exchange_vectors(traced, state, writes);
}

static void get(struct subject *subject, struct thread_state *state, bool with_vectors)
{
    exchange_state((struct traced *)subject, state, with_vectors, false);
}

static void set(struct subject *subject, const struct thread_state *state, bool with_vectors)
{
    struct thread_state copy = *state;
    exchange_state((struct traced *)subject, &copy, with_vectors, true);
}

static bool read_memory(void *traced, uint64_t address, void *bytes, size_t size)
{
    return system_read_memory((uint32_t)((struct traced *)traced)->pid, address, bytes, size);
}

static void write_memory(struct subject *subject, uint64_t address, const void *bytes, size_t size)
{
    struct iovec here = {.iov_base = (void *)bytes, .iov_len = size},
                 there = {.iov_base = (void *)address, .iov_len = size};
    INSIST(process_vm_writev(((struct traced *)subject)->pid, &here, 1, &there, 1, 0) == (ssize_t)size);
}

static bool step(struct subject *subject)
{
    struct traced *traced = (struct traced *)subject;
    int status;
    INSIST(ptrace(PTRACE_SINGLESTEP, traced->tid, 0, 0) == 0 && waitpid(traced->tid, &status, __WALL) == traced->tid);
    INSIST(WIFSTOPPED(status));
    vector_each (thread, &traced->threads)
        if (thread->tid == traced->tid && WSTOPSIG(status) != SIGTRAP)
            thread->signal = WSTOPSIG(status);
    return WSTOPSIG(status) == SIGTRAP;
}

static void note_clock(void *context, const struct mapping_event *mapping)
{
    struct subject *subject = context;
    if (strcmp(mapping->path, "[vdso]") != 0)
        return;
    subject->clock_start = mapping->address;
    subject->clock_end = mapping->address + mapping->size;
}

/* A thread that was interrupted outside a system call is a busy one. They take turns at being stepped. */
static void stop_all(struct traced *traced)
{
    AUTO(vector_free) thread_list threads = {0};
    process_list_threads(traced->pid, &threads);
    AUTO(vector_free) thread_list busy = {0};
    vector_each (tid, &threads) {
        int status;
        struct user_regs_struct r;
        if (ptrace(PTRACE_SEIZE, *tid, 0, 0) || ptrace(PTRACE_INTERRUPT, *tid, 0, 0) ||
            waitpid(*tid, &status, __WALL) != *tid || !WIFSTOPPED(status))
            continue;
        vector_push(&traced->threads, {.tid = *tid, .signal = status >> 16 ? 0 : WSTOPSIG(status)});
        if (status >> 16 && ptrace(PTRACE_GETREGS, *tid, 0, &r) == 0 && (int64_t)r.orig_rax < 0)
            vector_push(&busy, *tid);
    }
    traced->tid = busy.count ? busy.items[traced->stop_count++ % busy.count] : 0;
}

static void resume(struct subject *subject)
{
    struct traced *traced = (struct traced *)subject;
    sched_setaffinity(traced->tid, sizeof traced->cores, &traced->cores);
    sched_setaffinity(0, sizeof traced->cores, &traced->cores);
    vector_each (thread, &traced->threads)
        ptrace(PTRACE_DETACH, thread->tid, 0, (long)thread->signal);
    traced->threads.count = 0;
}

static bool run(struct subject *subject, unsigned microseconds)
{
    struct traced *traced = (struct traced *)subject;
    do {
        resume(subject);
        usleep(microseconds);
        /* A process has ended only once the threads that died while they were traced have been reaped. */
        for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG | __WALL));)
            if (ended < 0 || ended == traced->pid)
                return false;
        stop_all(traced);
    } while (!traced->tid);
    subject_share_core(traced->tid);
    if (!subject->clock_end)
        system_visit_mappings((uint32_t)traced->pid, 0, note_clock, subject);
    return true;
}

static void end(struct subject *subject)
{
    struct traced *traced = (struct traced *)subject;
    if (traced->threads.count)
        kill(traced->pid, SIGKILL);
    while (waitpid(-1, NULL, __WALL) > 0)
        continue;
    vector_free(&traced->threads);
    free(traced);
}

struct subject *subject_start_traced(char **command)
{
    pid_t pid = fork();
    if (!pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        ptrace(PTRACE_TRACEME, 0, 0, 0);
        execvp(command[0], command);
        _exit(127);
    }
    int status;
    INSIST(pid > 0 && waitpid(pid, &status, 0) == pid && WIFSTOPPED(status));
    bool has_masks = __builtin_cpu_supports("avx512bw");
    struct traced *traced = memory_zeroed(1, sizeof *traced);
    traced->pid = traced->tid = pid;
    vector_push(&traced->threads, {.tid = pid});
    INSIST(sched_getaffinity(0, sizeof traced->cores, &traced->cores) == 0);
    subject_share_core(pid);
    traced->subject = (struct subject){.convention = call_convention_find(isa_find("x86_64")),
                                       .vector_count = has_masks ? 32 : 16,
                                       .vector_size = has_masks                       ? 64
                                                      : __builtin_cpu_supports("avx") ? 32
                                                                                      : 16,
                                       .has_masks = has_masks,
                                       .get = get,
                                       .set = set,
                                       .read = read_memory,
                                       .write = write_memory,
                                       .step = step,
                                       .run = run,
                                       .resume = resume,
                                       .end = end};
    return &traced->subject;
}
#else
/* A real AArch64 processor cannot be stepped through an exclusive store. */
struct subject *subject_start_traced(char **command)
{
    return subject_start_emulated(command);
}
#endif
