/*
 * Things that programs do which a sampler inside them could upset. Usage: habits NAME. Each habit burns CPU time in
 * `work`, and prints what it saw, which must be the same with and without a sampler.
 */
#define _GNU_SOURCE
#include "spin.h"

#include <aio.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

SPINNER(work)

/* In milliseconds, this is many ticks of any kernel. */
enum { WHILE = 100 };

static volatile int handled, is_done;
static char *stack_start, *stack_end;
static char **own_arguments;

static void count(int number)
{
    handled++;
}

static void *work_in_thread(void *unused)
{
    work(WHILE);
    is_done = 1;
    return unused;
}

static pthread_t start_thread(void *(*routine)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, routine, NULL))
        abort();
    return thread;
}

static void print_status_of_child(void)
{
    int status;
    wait(&status);
    printf("child %#x\n", status);
}

static char *guarded_memory(size_t size)
{
    char *memory = mmap(NULL, 65536 + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + 65536, size, PROT_READ | PROT_WRITE);
    stack_end = (stack_start = memory + 65536) + size;
    return stack_start;
}

static void set_limit(int resource, rlim_t value)
{
    if (setrlimit(resource, &(struct rlimit){.rlim_cur = value, .rlim_max = value}))
        perror("setrlimit");
}

static void waits_for_signals(void)
{
    sigset_t all, none, pending;
    sigfillset(&all);
    sigemptyset(&none);
    sigemptyset(&pending);
    sigprocmask(SIG_BLOCK, &all, NULL);
    int fd = signalfd(-1, &all, SFD_NONBLOCK), number;
    work(WHILE);
    sigpending(&pending);
    printf("none pending %d\n", memcmp(&pending, &none, 8) == 0);
    printf("signalfd %d\n", poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0));
    printf("sigtimedwait %d\n", sigtimedwait(&all, NULL, &(struct timespec){0}));
    work(WHILE / 4);
    printf("ppoll %d\n", ppoll(NULL, 0, &(struct timespec){.tv_nsec = 1000}, &none));
    for (int round = 0; round < 3; round++) {
        work(WHILE / 4);
        signal(SIGALRM, count);
        ualarm(20000, 0);
        if (round == 0)
            printf("sigwait %d\n", sigwait(&all, &number) ? -1 : number);
        else if (round == 1)
            printf("sigwaitinfo %d\n", sigwaitinfo(&all, NULL));
        else
            printf("sigsuspend %d\n", sigsuspend(&none) ? handled : -1);
    }
}

static void blocks_by_system_call(void)
{
    uint64_t all = UINT64_MAX, pending = 0;
    printf("bad address %ld\n", syscall(SYS_rt_sigprocmask, ~0, 8L, NULL, 8));
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, 8);
    work(WHILE);
    syscall(SYS_rt_sigpending, &pending, 8);
    printf("pending %d, got %ld\n", pending != 0, syscall(SYS_rt_sigtimedwait, &all, NULL, &(struct timespec){0}, 8));
}

static void resets_by_system_call(void)
{
    pthread_t thread = start_thread(work_in_thread);
    for (int number = 1; number <= 64; number++)
        syscall(SYS_rt_sigaction, number, (long[4]){0}, NULL, 8);
    work(WHILE);
    pthread_join(thread, NULL);
}

static void handles_every_signal(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction old = {0};
        int result = sigaction(number, &(struct sigaction){.sa_handler = count, .sa_flags = SA_ONSTACK}, &old);
        printf("%d:%d:%d:", number, result, old.sa_handler != SIG_DFL);
        sigaction(number, NULL, &old);
        printf("%llx ", *(unsigned long long *)&old.sa_mask);
    }
    work(WHILE);
    raise(SIGURG);
    printf("handled %d\n", handled);
}

static void resets_sigurg(void)
{
    long old[4];
    syscall(SYS_rt_sigaction, SIGURG, (long[4]){(long)SIG_IGN}, old, 8);
    work(WHILE / 2);
    printf("%ld %d\n", old[0], signal(SIGURG, SIG_DFL) == SIG_IGN);
    work(WHILE / 2);
}

static void print_stack(void)
{
    stack_t stack;
    sigaltstack(NULL, &stack);
    printf("stack %d %zu, ", stack.ss_flags, stack.ss_size);
    syscall(SYS_sigaltstack, NULL, &stack);
    printf("%d %zu\n", stack.ss_flags, stack.ss_size);
}

static void with_signal_stack(size_t size)
{
    print_stack();
    printf("%d\n", sigaltstack(&(stack_t){.ss_sp = guarded_memory(size), .ss_size = size}, NULL));
    work(WHILE);
    print_stack();
}

static void has_tiny_signal_stack(void)
{
    with_signal_stack(4096);
}

static void has_classic_signal_stack(void)
{
    with_signal_stack(8192);
}

static void *sleep_for_ever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

/* Each child has a thread, so that its first sample takes the deepest path. */
static void tries_many_signal_stacks(void)
{
    for (size_t size = 4096; size <= 8192; size += 256) {
        fflush(stdout);
        if (fork() == 0) {
            start_thread(sleep_for_ever);
            sigaltstack(&(stack_t){.ss_sp = guarded_memory(size), .ss_size = size}, NULL);
            _exit(work(WHILE / 5) == 0);
        }
        print_status_of_child();
    }
}

static void drops_its_signal_stack(void)
{
    with_signal_stack(4096);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    munmap(stack_start, 4096);
    print_stack();
    work(WHILE);
}

__attribute__((noinline)) static void set_local_signal_stack(void)
{
    char memory[32768];
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL);
}

/* This frame is where the alternate stack was, and the thread's stack pointer is below it. */
__attribute__((noinline)) static void work_over_canary(void)
{
    volatile char canary[65536];
    int damage = 0;
    for (size_t i = 0; i < sizeof canary; i++)
        canary[i] = 7;
    work(WHILE);
    for (size_t i = 0; i < sizeof canary; i++)
        damage |= canary[i] != 7;
    printf("damage %d\n", damage);
}

static void forgets_a_local_signal_stack(void)
{
    set_local_signal_stack();
    work_over_canary();
}

static void fill_signal_stack(int number)
{
    char here;
    handled = &here > stack_start && &here < stack_end;
    volatile char *rest = __builtin_alloca((size_t)(&here - stack_start) - 1024);
    rest[0] = 1;
    work(WHILE / 2);
}

static void works_in_a_handler(void)
{
    with_signal_stack(32768);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = fill_signal_stack, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    printf("on its own stack %d\n", handled);
}

static sigjmp_buf escape;

static void leave_handler(int number)
{
    siglongjmp(escape, 1);
}

static void jumps_out_of_handlers(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = leave_handler, .sa_flags = SA_ONSTACK}, NULL);
    if (!sigsetjmp(escape, 1))
        raise(SIGUSR1);
    if (!sigsetjmp(escape, 0))
        raise(SIGUSR1);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, SIGUSR1);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    work(WHILE);
}

#ifdef __GLIBC__
static void coroutine(void)
{
    work(WHILE);
}

static void has_a_small_coroutine(void)
{
    ucontext_t caller, callee;
    work(1); /* This binds the functions, which takes more stack than the coroutine has. */
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = guarded_memory(4096), .ss_size = 1024};
    callee.uc_link = &caller;
    makecontext(&callee, coroutine, 0);
    swapcontext(&caller, &callee);
}
#endif

static void *fill_thread_stack(void *unused)
{
    char here;
    volatile char *rest = __builtin_alloca((size_t)(&here - stack_start) - 1024);
    rest[0] = 1;
    return work_in_thread(unused);
}

static void has_a_full_thread_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    work(1);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, guarded_memory(1 << 18), 1 << 18);
    pthread_create(&thread, &attributes, fill_thread_stack, NULL);
    pthread_join(thread, NULL);
}

static void makes_slow_calls(void)
{
    static char buffer[8 << 20];
    int fd = open("/dev/zero", O_RDONLY), odd = 0;
    for (int i = 0; i < WHILE; i++) {
        errno = EDOM;
        work(1);
        odd += errno != EDOM;
        odd += read(fd, buffer, sizeof buffer) != sizeof buffer || poll(NULL, 0, 1) || usleep(100);
    }
    work(WHILE);
    printf("odd %d, dlerror %d\n", odd, dlerror() != NULL);
}

static void *work_in_new_code(void *unused)
{
    /* Each dlclose makes a sampler look at the mappings anew. */
    for (int i = 0; i < WHILE; i++) {
        dlclose(dlopen(NULL, RTLD_NOW));
        work(2);
    }
    return work_in_thread(unused);
}

static void counts_on_descriptor_numbers(void)
{
    int lowest = dup(0), odd = 0;
    close(lowest);
    pthread_t thread = start_thread(work_in_new_code);
    for (int fd; !is_done; close(fd))
        odd |= (fd = dup(0)) != lowest;
    pthread_join(thread, NULL);
    printf("lowest %d, odd %d\n", lowest, odd);
}

static void closes_all_descriptors(void)
{
    work(WHILE / 2);
    for (int fd = 3; fd < 1024; fd++)
        if (close(fd) == 0)
            printf("closed %d\n", fd);
    work(WHILE / 2);
}

static void has_no_free_descriptor(void)
{
    set_limit(RLIMIT_NOFILE, 3);
    work(WHILE);
}

static void limits_file_size(void)
{
    set_limit(RLIMIT_FSIZE, 4096);
    work(WHILE);
}

static void limits_memory(void)
{
    printf("limiting\n");
    set_limit(RLIMIT_AS, 4096);
    work(WHILE);
}

static void limits_pending_signals(void)
{
    timer_t timer;
    set_limit(RLIMIT_SIGPENDING, 200);
    work(WHILE);
    printf("%d\n", timer_create(CLOCK_MONOTONIC, NULL, &timer));
}

static void has_a_strict_umask(void)
{
    umask(0777);
    work(WHILE);
}

/* The filter's instructions are spelled out because musl has no kernel headers. */
static void kill_on_call(unsigned number, int by_prctl)
{
    struct {
        unsigned short code;
        unsigned char if_true, if_false;
        unsigned value;
    } steps[] = {{0x20, 0, 0, 0}, {0x15, 0, 1, number}, {0x06, 0, 0, 0x80000000}, {0x06, 0, 0, 0x7fff0000}};
    struct {
        unsigned short count;
        void *steps;
    } filter = {4, steps};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    printf("%ld\n", by_prctl ? prctl(PR_SET_SECCOMP, 2, &filter) : syscall(SYS_seccomp, 1, 0, &filter));
}

static void forbids_open(void)
{
    kill_on_call(SYS_openat, 1);
    work(WHILE);
}

static void forbids_timers(void)
{
    kill_on_call(SYS_timer_create, 0);
    pthread_join(start_thread(work_in_thread), NULL);
    fflush(stdout);
    if (fork() == 0)
        _exit(system("echo from a shell"));
    print_status_of_child();
}

static void forbids_something_else(void)
{
    kill_on_call(SYS_reboot, 0);
    work(WHILE);
}

static void traces_its_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        _exit(work(WHILE) == 0);
    }
    int status;
    for (; waitpid(child, &status, 0) == child && WIFSTOPPED(status); ptrace(PTRACE_CONT, child, NULL, NULL))
        printf("stopped by %d\n", WSTOPSIG(status));
}

static void unshares_its_user(void)
{
    work(WHILE / 2);
    printf("%d\n", unshare(CLONE_NEWUSER));
    work(WHILE / 2);
}

static void enters_a_mount_namespace(void)
{
    work(WHILE / 2);
    printf("%d\n", setns(open("/proc/self/ns/mnt", O_RDONLY), CLONE_NEWNS));
    work(WHILE / 2);
}

static void changes_its_root(void)
{
    mkdir("jail", 0755);
    printf("%d\n", chroot("jail") || chdir("/"));
    work(WHILE);
}

static void changes_user_among_threads(void)
{
    pthread_t thread = start_thread(work_in_thread);
    printf("%d\n", setgid(65534) || setuid(65534));
    work(WHILE);
    pthread_join(thread, NULL);
}

static void cancels_a_thread(void)
{
    pthread_t thread = start_thread(sleep_for_ever);
    void *result;
    usleep(10000);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    printf("cancelled %d\n", result == PTHREAD_CANCELED);
    work(WHILE);
}

static int work_in_c11_thread(void *unused)
{
    return work(WHILE) ? -7 : 0;
}

static void has_a_c11_thread(void)
{
    thrd_t thread;
    int result;
    thrd_create(&thread, work_in_c11_thread, NULL);
    thrd_join(thread, &result);
    printf("%d\n", result);
}

static void reads_asynchronously(void)
{
    char byte;
    struct aiocb request = {.aio_fildes = open("/dev/zero", O_RDONLY), .aio_buf = &byte, .aio_nbytes = 1};
    aio_read(&request);
    aio_suspend((const struct aiocb *[]){&request}, 1, NULL);
    printf("%zd\n", aio_return(&request));
    work(WHILE);
}

static void ends_its_main_thread_first(void)
{
    start_thread(work_in_thread);
    pthread_exit(NULL);
}

static void *fork_and_work(void *unused)
{
    if (fork() == 0)
        _exit(work(WHILE) == 0);
    print_status_of_child();
    return unused;
}

static void forks_in_a_thread(void)
{
    pthread_join(start_thread(fork_and_work), NULL);
}

static void fails_to_exec(void)
{
    printf("%d %d\n", execlp("no such program", "x", (char *)NULL), execl("/", "x", (char *)NULL));
    printf("%s\n", strerror(errno));
    if (vfork() == 0)
        _exit(execl("/no/such", "x", (char *)NULL) && errno == ENOENT);
    print_status_of_child();
    work(WHILE);
}

static void show_signals(int number)
{
    execlp("grep", "grep", "-E", "^(SigPnd|ShdPnd|SigBlk)", "/proc/self/status", (char *)NULL);
}

static void execs_in_a_handler(void)
{
    work(WHILE);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = show_signals, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

static void execs_with_signals_blocked(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    work(WHILE);
    raise(SIGUSR1);
    show_signals(0);
}

static void execs_with_no_environment(void)
{
    execve(own_arguments[0], (char *[]){own_arguments[0], "lists_its_environment", NULL}, (char *[]){NULL});
}

static void forbids_timers_to_a_command(void)
{
    kill_on_call(SYS_timer_create, 0);
    execvp(own_arguments[2], own_arguments + 2);
}

static void lists_its_environment(void)
{
    for (char **variable = environ; *variable; variable++)
        puts(*variable);
    work(WHILE);
}

#define HABIT(name)                                                                                                    \
    {                                                                                                                  \
#name, name                                                                                                    \
    }
static const struct {
    const char *name;
    void (*run)(void);
} habits[] = {
    HABIT(waits_for_signals),
    HABIT(blocks_by_system_call),
    HABIT(resets_by_system_call),
    HABIT(handles_every_signal),
    HABIT(resets_sigurg),
    HABIT(has_tiny_signal_stack),
    HABIT(has_classic_signal_stack),
    HABIT(drops_its_signal_stack),
    HABIT(tries_many_signal_stacks),
    HABIT(forgets_a_local_signal_stack),
    HABIT(works_in_a_handler),
    HABIT(jumps_out_of_handlers),
    HABIT(has_a_full_thread_stack),
    HABIT(makes_slow_calls),
    HABIT(counts_on_descriptor_numbers),
    HABIT(closes_all_descriptors),
    HABIT(has_no_free_descriptor),
    HABIT(limits_file_size),
    HABIT(limits_memory),
    HABIT(limits_pending_signals),
    HABIT(has_a_strict_umask),
    HABIT(forbids_open),
    HABIT(forbids_timers),
    HABIT(forbids_something_else),
    HABIT(traces_its_child),
    HABIT(unshares_its_user),
    HABIT(enters_a_mount_namespace),
    HABIT(changes_its_root),
    HABIT(changes_user_among_threads),
    HABIT(cancels_a_thread),
    HABIT(has_a_c11_thread),
    HABIT(reads_asynchronously),
    HABIT(ends_its_main_thread_first),
    HABIT(forks_in_a_thread),
    HABIT(fails_to_exec),
    HABIT(execs_in_a_handler),
    HABIT(execs_with_signals_blocked),
    HABIT(execs_with_no_environment),
    HABIT(lists_its_environment),
    HABIT(forbids_timers_to_a_command),
#ifdef __GLIBC__
    HABIT(has_a_small_coroutine),
#endif
};

int main(int argc, char **argv)
{
    own_arguments = argv;
    for (size_t i = 0; argc > 1 && i < sizeof habits / sizeof *habits; i++) {
        if (strcmp(argv[1], habits[i].name) == 0) {
            habits[i].run();
            puts("done");
            return 0;
        }
    }
    return 2;
}
