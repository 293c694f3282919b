#include "collect/os/process_bsd.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "base/sysctl_bsd.h"

#include <libproc.h>
#include <mach/mach_time.h>

/* The first is xnu's PROC_PIDLISTTHREADIDS, which the SDK leaves out. */
enum { LIST_THREAD_IDS = 28, THREAD_LIMIT = 16384 };

bool process_read_kinfo_fields(pid_t pid, struct kinfo_fields *fields)
{
    struct kinfo_proc process;
    if (!process_read_kinfo(pid, &process, sizeof process))
        return false;
    *fields = (struct kinfo_fields){
        .pid = process.kp_proc.p_pid,
        .parent_pid = process.kp_eproc.e_ppid,
        .user = process.kp_eproc.e_ucred.cr_uid,
        .group = process.kp_eproc.e_ucred.cr_groups[0],
        .caught_signals = process.kp_proc.p_sigcatch,
        .is_stopped = process.kp_proc.p_stat == SSTOP,
        .is_zombie = process.kp_proc.p_stat == SZOMB,
    };
    return true;
}

void process_add_threads(pid_t pid, thread_list *threads)
{
    AUTO_FREE uint64_t *ids = memory_resize(NULL, THREAD_LIMIT, sizeof *ids);
    int size = proc_pidinfo(pid, LIST_THREAD_IDS, 0, ids, THREAD_LIMIT * sizeof *ids);
    for (int i = 0; i < size / (int)sizeof *ids; i++)
        vector_push(threads, (pid_t)ids[i]);
}

char *process_thread_name(pid_t pid, pid_t tid)
{
    struct proc_threadinfo thread;
    struct kinfo_proc process;
    if (proc_pidinfo(pid, PROC_PIDTHREADID64INFO, (uint32_t)tid, &thread, sizeof thread) != sizeof thread)
        return NULL;
    if (!*thread.pth_name && process_read_kinfo(pid, &process, sizeof process))
        return string_copy(process.kp_proc.p_comm);
    return string_format("%.*s", (int)sizeof thread.pth_name, thread.pth_name);
}

/* This is a time on the wall clock. */
uint64_t process_birth(pid_t pid)
{
    struct kinfo_proc process;
    return process_read_kinfo(pid, &process, sizeof process) ? time_from_timeval(process.kp_proc.p_starttime) : 0;
}

uint64_t process_birth_clock(void)
{
    return clock_gettime_nsec_np(CLOCK_REALTIME);
}

uint64_t process_cpu_time(pid_t pid)
{
    /* These are in ticks of mach_absolute_time, which only on Intel are nanoseconds. */
    struct proc_taskinfo task;
    mach_timebase_info_data_t tick;
    if (proc_pidinfo(pid, PROC_PIDTASKINFO, 0, &task, sizeof task) != sizeof task || mach_timebase_info(&tick))
        return 0;
    return (task.pti_total_user + task.pti_total_system) * tick.numer / tick.denom;
}

/* The reply is a count, the program's path, padding, that many arguments, and the environment. */
bool process_read_words(pid_t pid, enum process_words which, struct buffer *words)
{
    AUTO(buffer_free) struct buffer reply = {0};
    if (!sysctl_read(SYSCTL_NAME(CTL_KERN, KERN_PROCARGS2, pid), &reply))
        return false;
    struct cursor cursor = cursor_over(buffer_bytes(&reply));
    uint32_t count = cursor_u32(&cursor);
    cursor_string(&cursor);
    while (cursor_left(&cursor) && !cursor.data[cursor.position])
        cursor.position++;
    for (uint32_t i = 0; cursor_left(&cursor); i++) {
        const char *word = cursor_string(&cursor);
        if (i >= count && !*word)
            break;
        if ((i < count) == (which == PROCESS_ARGUMENTS))
            buffer_add_string(words, word);
    }
    return true;
}
