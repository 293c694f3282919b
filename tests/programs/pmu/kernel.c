/*
 * A stand-in for the kernel's side of perf_event_open, which is preloaded into hotasm. The driver of the machine that
 * STAND_IN_MACHINE names decides about each event. One that it accepts is backed by the real kernel's cpu-clock, so
 * samples, stacks, inheritance and privileges are real. Two real CPUs play the machine's first and its last.
 *
 * The machine's files go under the folder STAND_IN_ROOT, where "reads" and "descriptors" tell afterwards how often
 * events were read, and how many were open at once. STAND_IN_MISS_RATE sets the cache or branch misses in a nanosecond,
 * STAND_IN_MISS_ADDRESS the address of their samples, and STAND_IN_CYCLE_ADDRESS that of all others.
 */
#define _GNU_SOURCE
#include "rings.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name)                                                                                                     \
    ({                                                                                                                 \
        static __typeof__(name) *next;                                                                                 \
        next = next ? next : dlsym(RTLD_NEXT, #name);                                                                  \
    })

enum { FD_LIMIT = 1 << 20 };

static const struct machine *machine; /* This is NULL in a forked child, which has no rings. */
static const char *root;
static int real_cpus[2] = {-1, -1};
static struct event *events_by_fd[FD_LIMIT], *live_events, *idle_events;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static long reads, open_count, most_open;

static void leave(void)
{
    machine = NULL;
}

__attribute__((constructor)) static void start(int count, char **arguments)
{
    cpu_set_t allowed, chosen = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0, found = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            CPU_SET(real_cpus[found++] = cpu, &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
    root = getenv("STAND_IN_ROOT");
    machine_write_files(machine_find(getenv("STAND_IN_MACHINE")), root);
    machine = machine_find(getenv("STAND_IN_MACHINE"));
    /* The self-test records by starting hotasm again. */
    if (count < 3 || strcmp(arguments[2], "--self-test") != 0)
        unsetenv("LD_PRELOAD");
    pthread_atfork(NULL, NULL, leave);
}

static void write_figure(const char *name, long figure)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    FILE *file = fopen(path, "w");
    fprintf(file, "%ld\n", figure);
    fclose(file);
}

__attribute__((destructor)) static void finish(void)
{
    if (machine) {
        write_figure("reads", reads);
        write_figure("descriptors", most_open);
    }
}

static struct event *event_of(int fd)
{
    return machine && fd >= 0 && fd < FD_LIMIT ? events_by_fd[fd] : NULL;
}

/* An event that follows its task runs only on the CPUs of its PMU. Returns -2 for a CPU that no real one plays. */
static int real_cpu_of(const struct event *event)
{
    int cpu = event->cpu, last = machine_cpu_count(machine) - 1;
    if (cpu < 0 && event->pmu && machine->pmus[1].name)
        cpu = event->pmu->first_cpu ? last : 0;
    int real = cpu == 0 ? real_cpus[0] : cpu == last ? real_cpus[1] : -1;
    return cpu < 0 ? -1 : real < 0 ? -2 : real;
}

static int open_real(const struct event *event, int cpu, int group, unsigned long flags)
{
    struct perf_event_attr real = event->attributes;
    if (event->pmu) {
        real.type = PERF_TYPE_SOFTWARE;
        real.config = PERF_COUNT_SW_CPU_CLOCK;
        real.config1 = real.config2 = real.precise_ip = 0;
        if (real.sample_period && !real.freq && driver_rate(event) > 0)
            real.sample_period = (uint64_t)((double)real.sample_period / driver_rate(event)) + 1;
    }
    return (int)REAL(syscall)(SYS_perf_event_open, &real, event->task, cpu, group, flags);
}

/* The kernel checks the user's rights before it asks a driver. */
static int failure_of(struct event *event, struct event *others)
{
    int failure = driver_admit(machine, event, others);
    if (!failure || failure == EACCES || event->attributes.exclude_kernel)
        return failure;
    struct event clock = {.attributes = {.size = sizeof clock.attributes, .type = PERF_TYPE_SOFTWARE, .disabled = 1}};
    int fd = open_real(&clock, -1, -1, 0);
    if (fd < 0)
        return errno;
    close(fd);
    return failure;
}

static int open_event(const struct perf_event_attr *attributes, pid_t task, int cpu, int group, unsigned long flags)
{
    struct event *event = calloc(1, sizeof *event), *leader = event_of(group);
    *event = (struct event){.attributes = *attributes, .task = task, .cpu = cpu, .leader = leader ? leader : event};
    int failure = failure_of(event, leader && leader->is_idle ? idle_events : live_events), fd = -1;
    if (!failure) {
        event->is_idle = real_cpu_of(event) == -2;
        fd = event->is_idle ? eventfd(0, EFD_CLOEXEC) : open_real(event, real_cpu_of(event), group, flags);
        failure = fd < 0 ? errno : 0;
    }
    if (failure) {
        free(event);
        errno = failure;
        return -1;
    }
    static uint64_t last_idle_id = UINT64_C(1) << 60;
    event->id = ++last_idle_id;
    if (!event->is_idle)
        REAL(ioctl)(fd, PERF_EVENT_IOC_ID, &event->id);
    struct event **list = event->is_idle ? &idle_events : &live_events;
    event->next = *list;
    *list = events_by_fd[fd] = event;
    most_open = ++open_count > most_open ? open_count : most_open;
    return fd;
}

long syscall(long number, ...)
{
    va_list list;
    va_start(list, number);
    long words[6];
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    if (number != SYS_perf_event_open || !machine)
        return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    pthread_mutex_lock(&lock);
    int fd = open_event((void *)words[0], (pid_t)words[1], (int)words[2], (int)words[3], (unsigned long)words[4]);
    pthread_mutex_unlock(&lock);
    return fd;
}

int close(int fd)
{
    struct event *event = event_of(fd);
    if (event) {
        pthread_mutex_lock(&lock);
        struct event **link = event->is_idle ? &idle_events : &live_events;
        while (*link != event)
            link = &(*link)->next;
        *link = event->next;
        for (struct event *other = event->is_idle ? NULL : live_events; other; other = other->next)
            other->leader = other->leader == event ? other : other->leader;
        events_by_fd[fd] = NULL;
        open_count--;
        free(event);
        pthread_mutex_unlock(&lock);
    }
    return REAL(close)(fd);
}

ssize_t read(int fd, void *bytes, size_t size)
{
    const struct event *event = event_of(fd);
    if (!event)
        return REAL(read)(fd, bytes, size);
    reads++;
    uint64_t format = event->attributes.read_format, *values = bytes;
    size_t needed = sizeof *values * (1 + (size_t)__builtin_popcountll(format));
    if (event->is_idle && size >= needed)
        memset(bytes, 0, needed);
    ssize_t result = event->is_idle && size >= needed ? (ssize_t)needed : REAL(read)(fd, bytes, size);
    if (result <= 0 || event->is_idle)
        return result;
    double share = driver_running_share(machine, event, live_events);
    double rate = !event->pmu ? 1 : machine->fault == FAULT_NO_COUNTS ? 0 : driver_rate(event);
    values[0] = (uint64_t)((double)values[0] * share * rate);
    uint64_t *running = &values[format & PERF_FORMAT_TOTAL_TIME_ENABLED ? 2 : 1];
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        *running = (uint64_t)((double)*running * share);
    if (format & PERF_FORMAT_LOST && event->pmu && (!driver_gives_samples(machine, event) || share <= 0))
        values[needed / sizeof *values - 1] = 0;
    return result;
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list list;
    va_start(list, request);
    void *argument = va_arg(list, void *);
    va_end(list);
    const struct event *event = event_of(fd);
    if (!event || !event->is_idle)
        return REAL(ioctl)(fd, request, argument);
    if (request == PERF_EVENT_IOC_ID)
        *(uint64_t *)argument = event->id;
    return 0;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    struct event *event = event_of(fd);
    void *real = event && event->is_idle ? NULL : REAL(mmap)(address, size, protection, flags, fd, offset);
    if (!event || real == MAP_FAILED)
        return real;
    pthread_mutex_lock(&lock);
    void *shown = rings_add(event, real, size);
    pthread_mutex_unlock(&lock);
    return shown;
}

int munmap(void *address, size_t size)
{
    if (machine) {
        pthread_mutex_lock(&lock);
        void *real = rings_remove(address);
        pthread_mutex_unlock(&lock);
        if (real)
            REAL(munmap)(real, size);
    }
    return REAL(munmap)(address, size);
}

/* hotasm reads a clock before it looks at its rings, and expects all from before that time to be there. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = REAL(clock_gettime)(clock, time);
    if (machine) {
        pthread_mutex_lock(&lock);
        rings_feed(machine, live_events);
        pthread_mutex_unlock(&lock);
    }
    return result;
}

static const char *redirect(const char *path, char redirected[static PATH_MAX])
{
    static const char *const own[] = {"/sys/bus/event_source/", "/sys/devices/system/cpu/online",
                                      "/proc/sys/kernel/perf_event_paranoid"};
    for (size_t i = 0; machine && i < sizeof own / sizeof *own; i++)
        if (strncmp(path, own[i], strlen(own[i])) == 0 && snprintf(redirected, PATH_MAX, "%s%s", root, path) > 0)
            return redirected;
    return path;
}

int open(const char *path, int flags, ...)
{
    va_list list;
    va_start(list, flags);
    mode_t mode = va_arg(list, mode_t);
    va_end(list);
    return REAL(open)(redirect(path, (char[PATH_MAX]){0}), flags, mode);
}

int stat(const char *path, struct stat *status)
{
    return REAL(stat)(redirect(path, (char[PATH_MAX]){0}), status);
}

DIR *opendir(const char *path)
{
    return REAL(opendir)(redirect(path, (char[PATH_MAX]){0}));
}

/* A build with large file support calls them by these names. */
__typeof__(open64) open64 __attribute__((alias("open")));
__typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

int stat64(const char *path, struct stat64 *status)
{
    return stat(path, (struct stat *)status);
}
