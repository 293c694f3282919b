/*
 * Stands in for dtrace where there is none. Usage: fake_dtrace -n SCRIPT PID. It really samples PID and its children,
 * by perf events, and prints what hotasm's script would, with stacks if that has the clauses for them, one CPU's buffer
 * after another. $DTRACE_FAULT names a way to misbehave, in real DTrace's words. Its pid goes to $DTRACE_PID_FILE.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, BLOCK = 512, CPU_LIMIT = 1024, KERNEL_LIMIT = 1 << 16, FAULT_AFTER = 200 };

static struct perf_event_mmap_page *rings[CPU_LIMIT];
static uint64_t kernel_pcs[KERNEL_LIMIT], samples, clock_skew;
static size_t kernel_count, ring_size = 16 * PAGE, block_count, frame_count;
static volatile sig_atomic_t terminations;

static bool fault(const char *name)
{
    const char *chosen = getenv("DTRACE_FAULT");
    return chosen && strcmp(chosen, name) == 0;
}

static _Noreturn void fail(const char *message)
{
    fprintf(stderr, "dtrace: %s\n", message);
    exit(1);
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void print_clocks(const char *word)
{
    printf("%s %" PRIu64 " %" PRIu64 "\n", word, read_clock(CLOCK_MONOTONIC) + clock_skew, read_clock(CLOCK_REALTIME));
}

static void refuse_if_told(const char *script, long rate)
{
    if (fault("sip") || fault("sip-refuses") || fault("sip-silent") || fault("restricted"))
        fputs("dtrace: system integrity protection is on, some features will not be available\n\n", stderr);
    if (fault("privilege") || (fault("needs-sudo") && !getenv("SUDO_USER")))
        fail("run as root for tracing and listing probes");
    if (fault("restricted"))
        fail("failed to grab pid: dtrace cannot control executables signed with restricted entitlements");
    if (fault("driver") || (fault("driver-needs-sudo") && !getenv("SUDO_USER")))
        fail("failed to initialize dtrace: DTrace device not available on system");
    if (fault("strange"))
        fail("could not enable tracing: \033[31mCannot allocate memory");
    if (fault("sip-refuses") || (fault("slow") && rate > 1000)) {
        fprintf(stderr, "dtrace: invalid probe specifier %s: probe description profile:::profile-%ld %s%s\n", script,
                rate, "does not match any probes", fault("slow") ? "" : ". System Integrity Protection is on");
        exit(1);
    }
}

static void sample_thread(pid_t thread, long rate)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .sample_period = 1000000000 / (uint64_t)rate,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .inherit = 1,
        .exclude_kernel = geteuid() != 0,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    if (block_count) {
        attributes.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attributes.exclude_callchain_kernel = 1;
        attributes.sample_regs_user = 0xff01ff;
        attributes.sample_stack_user = (uint32_t)block_count * BLOCK;
    }
    static int ring_fds[CPU_LIMIT];
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF) && cpu < CPU_LIMIT; cpu++) {
        int fd = (int)syscall(SYS_perf_event_open, &attributes, thread, cpu, -1, 0);
        if (fd >= 0 && rings[cpu])
            ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fds[cpu]);
        else if (fd >= 0)
            rings[cpu] = mmap(NULL, PAGE + ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, ring_fds[cpu] = fd, 0);
        if (rings[cpu] == MAP_FAILED)
            fail("the stand-in cannot map a ring");
    }
}

static void sample_process(const char *pid, long rate)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%s/task", pid);
    DIR *threads = opendir(path);
    for (struct dirent *entry; threads && (entry = readdir(threads));)
        if (atoi(entry->d_name))
            sample_thread(atoi(entry->d_name), rate);
}

static void misbehave(uint32_t pid, uint64_t time)
{
    if (fault("abort"))
        fail("processing aborted: Abort due to systemic unresponsiveness");
    if (fault("cut")) {
        printf("S %" PRIu64 " %u %u 0 4", time, pid, pid);
        fflush(stdout);
        raise(SIGKILL);
    }
    if (fault("drops"))
        fputs("dtrace: 596 drops on CPU 1\ndtrace: 7 aggregation drops on CPU 0\ndtrace: 1 drop on CPU 0\n", stderr);
    if (fault("errors"))
        fputs("dtrace: error on enabled probe ID 2 (ID 9: profile:::profile-997): invalid user access in predicate\n",
              stderr);
    if (fault("malformed"))
        printf("S 1 2\nS %" PRIu64 " %u %u 0 4%cf\n%0200000d\nS %" PRIu64 " %u %u cafebabe 0\nS 5 %u %u 0 401000\n",
               time, pid, pid, 0, 0, time, pid, pid, pid, pid);
    for (int i = 0; fault("chatter") && i < 20000; i++)
        fputs("dtrace: a warning, of which there are more than a pipe holds\n", stderr);
}

static void print_fault(const char *words)
{
    fprintf(stderr, "dtrace: error on enabled probe ID 4 (ID 9: profile:::profile-997): %s in action #3\n", words);
}

/* Takes perf's callers, x86's registers and the stack, each after its size. */
static void print_stack(uint64_t time, uint32_t tid, const uint64_t *chain)
{
    static const int in_scripts_order[] = {9, 10, 11, 12, 13, 14, 15, 16, 5, 4, 6, 1, 3, 0, 2, 7, 8};
    const uint64_t *registers = chain + 1 + *chain + 1, *stack = registers + 17 + 1;
    if (!registers[-1])
        return;
    printf("R %" PRIu64 " %u", time, tid);
    for (int i = 0; i < 17; i++)
        printf(" %" PRIx64, registers[fault("other-registers") ? i : in_scripts_order[i]]);
    puts("");
    if (fault("sip"))
        return print_fault("invalid kernel access");
    uint64_t top = registers[7], end = top + (stack[-1] ? stack[stack[-1] / 8] : 0), block = top / BLOCK * BLOCK;
    for (size_t i = 0; i < block_count; i++, block += BLOCK) {
        if (block + BLOCK > end) {
            print_fault("invalid address (0x7ffffffff000)");
            break;
        }
        printf("W %u %" PRIx64, tid, block);
        for (uint64_t at = block; at < block + BLOCK; at += 8)
            printf(" %" PRIx64, at < top ? 0 : stack[(at - top) / 8]);
        puts("");
    }
    /* The chain begins with a mark and the program counter. */
    for (size_t i = 2; i < *chain && i < 2 + frame_count; i++)
        printf("F %u %" PRIx64 "\n", tid, chain[1 + i]);
}

static void print_ring(struct perf_event_mmap_page *ring)
{
    for (uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE); ring->data_tail < head;) {
        struct {
            struct perf_event_header header;
            uint64_t pc;
            uint32_t pid, tid;
            uint64_t time, rest[PAGE / 4];
        } record;
        for (size_t i = 0; i < sizeof record.header || i < record.header.size; i++)
            ((char *)&record)[i] = ((char *)ring)[PAGE + (ring->data_tail + i) % ring_size];
        __atomic_store_n(&ring->data_tail, ring->data_tail + record.header.size, __ATOMIC_RELEASE);
        if (record.header.type != PERF_RECORD_SAMPLE)
            continue;
        bool is_kernel = record.pc >> 63;
        if (is_kernel && kernel_count < KERNEL_LIMIT)
            kernel_pcs[kernel_count++] = record.pc;
        if (block_count)
            print_stack(record.time + clock_skew, record.tid, record.rest);
        printf("S %" PRIu64 " %u %u %" PRIx64 " %" PRIx64 "\n", record.time + clock_skew, record.pid, record.tid,
               is_kernel ? record.pc : 0, is_kernel ? 0 : record.pc);
        if (++samples == FAULT_AFTER)
            misbehave(record.pid, record.time);
    }
}

static int by_value(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void print_kernel_names(void)
{
    qsort(kernel_pcs, kernel_count, sizeof *kernel_pcs, by_value);
    FILE *symbols = fault("sip") ? NULL : fopen("/proc/kallsyms", "r");
    char name[512] = "", next_name[512] = "";
    uint64_t start = 0, next_start = 0;
    for (size_t i = 0, count; i < kernel_count; i += count) {
        for (count = 1; i + count < kernel_count && kernel_pcs[i + count] == kernel_pcs[i];)
            count++;
        while (symbols && next_start <= kernel_pcs[i]) {
            start = next_start;
            strcpy(name, next_name);
            if (fscanf(symbols, "%" SCNx64 " %*c %511s%*[^\n]", &next_start, next_name) != 2)
                next_start = UINT64_MAX;
        }
        printf("K %" PRIx64 " %zu ", kernel_pcs[i], count);
        if (start)
            printf("vmlinux`%s+0x%" PRIx64 "\n", name, kernel_pcs[i] - start);
        else
            printf("0x%" PRIx64 "\n", kernel_pcs[i]);
    }
}

static size_t count_in(const char *script, const char *text)
{
    size_t count = 0;
    for (; (script = strstr(script, text)); script++)
        count++;
    return count;
}

static void on_termination(int number)
{
    terminations++;
}

int main(int argc, char **argv)
{
    const char *probe = argc == 4 ? strstr(argv[2], "profile:::profile-") : NULL;
    if (!probe)
        fail("no probes specified");
    FILE *pid_file = getenv("DTRACE_PID_FILE") ? fopen(getenv("DTRACE_PID_FILE"), "w") : NULL;
    if (pid_file) {
        fprintf(pid_file, "%d\n", getpid());
        fclose(pid_file);
    }
    long rate = atol(probe + strlen("profile:::profile-"));
    refuse_if_told(argv[2], rate);
    block_count = count_in(argv[2], "printf(\"W ");
    frame_count = count_in(argv[2], "printf(\"F ");
    ring_size = block_count ? 256 * PAGE : ring_size;
    clock_skew = fault("clock") ? UINT64_C(7000000000000) : 0;
    signal(SIGTERM, fault("stuck") ? SIG_IGN : on_termination);
    while (fault("stuck") || (fault("never-ready") && !terminations))
        pause();
    if (!fault("sip-silent"))
        sample_process(argv[3], rate);
    print_clocks("READY");
    for (int turn = 1, is_last = 0; !is_last; turn++) {
        fflush(stdout);
        usleep(20000);
        is_last = terminations;
        for (int cpu = 0; cpu < CPU_LIMIT; cpu++)
            if (rings[cpu])
                print_ring(rings[cpu]);
        if (turn % 50 == 0)
            print_clocks("T");
    }
    usleep(20000);
    if (terminations > 1)
        return 0;
    puts("");
    print_kernel_names();
    print_clocks("END");
    return 0;
}
