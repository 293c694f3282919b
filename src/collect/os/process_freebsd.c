#include "collect/os/process_bsd.h"

#include "base/clock.h"
#include "base/sysctl_bsd.h"

#include <sys/user.h>

bool process_read_kinfo_fields(pid_t pid, struct kinfo_fields *fields)
{
    struct kinfo_proc process;
    if (!process_read_kinfo(pid, &process, sizeof process))
        return false;
    *fields = (struct kinfo_fields){
        .pid = process.ki_pid,
        .parent_pid = process.ki_ppid,
        .user = process.ki_uid,
        .group = process.ki_groups[0],
        .caught_signals = process.ki_sigcatch.__bits[0],
        .is_stopped = process.ki_stat == SSTOP,
        .is_zombie = process.ki_stat == SZOMB,
    };
    return true;
}

/* Reads a kinfo_proc for each thread, and returns how many there are. */
static size_t read_threads(pid_t pid, struct buffer *threads)
{
    sysctl_read(SYSCTL_NAME(CTL_KERN, KERN_PROC, KERN_PROC_PID | KERN_PROC_INC_THREAD, pid), threads);
    return threads->size / sizeof(struct kinfo_proc);
}

void process_add_threads(pid_t pid, thread_list *threads)
{
    AUTO(buffer_free) struct buffer all = {0};
    for (size_t i = 0, count = read_threads(pid, &all); i < count; i++)
        vector_push(threads, ((const struct kinfo_proc *)all.data)[i].ki_tid);
}

char *process_thread_name(pid_t pid, pid_t tid)
{
    AUTO(buffer_free) struct buffer all = {0};
    for (size_t i = 0, count = read_threads(pid, &all); i < count; i++) {
        const struct kinfo_proc *thread = (const struct kinfo_proc *)all.data + i;
        if (thread->ki_tid == tid)
            return string_format("%s%s", *thread->ki_tdname ? thread->ki_tdname : thread->ki_comm,
                                 thread->ki_moretdname);
    }
    return NULL;
}

/* This counts from the boot. The kernel adds the boot's time, which moves when the wall clock is set. */
uint64_t process_birth(pid_t pid)
{
    struct kinfo_proc process;
    struct timeval boot;
    if (!process_read_kinfo(pid, &process, sizeof process) ||
        !sysctl_read_exactly(SYSCTL_NAME(CTL_KERN, KERN_BOOTTIME), &boot, sizeof boot))
        return 0;
    return time_from_timeval(process.ki_start) - time_from_timeval(boot) + 1;
}

uint64_t process_birth_clock(void)
{
    return clock_now();
}

uint64_t process_cpu_time(pid_t pid)
{
    struct kinfo_proc process;
    return process_read_kinfo(pid, &process, sizeof process) ? process.ki_runtime * MICROSECOND : 0;
}

bool process_read_words(pid_t pid, enum process_words which, struct buffer *words)
{
    return sysctl_read(
        SYSCTL_NAME(CTL_KERN, KERN_PROC, which == PROCESS_ARGUMENTS ? KERN_PROC_ARGS : KERN_PROC_ENV, pid), words);
}
