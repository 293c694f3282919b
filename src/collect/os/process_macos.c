#include "collect/os/process_bsd.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "base/sysctl_bsd.h"
#include "collect/os/jvm_socket.h"

#include <glob.h>
#include <libproc.h>
#include <mach/mach_time.h>
#include <sys/socket.h>
#include <unistd.h>

/* The first is xnu's PROC_PIDLISTTHREADIDS, which the SDK leaves out. */
enum { LIST_THREAD_IDS = 28, THREAD_LIMIT = 16384 };

static bool read_process(pid_t pid, struct kinfo_proc *process)
{
    return sysctl_read_exactly(SYSCTL_NAME(CTL_KERN, KERN_PROC, KERN_PROC_PID, pid), process, sizeof *process);
}

bool process_read_status(pid_t pid, struct process_status *status)
{
    struct kinfo_proc process;
    if (!read_process(pid, &process))
        return false;
    *status = (struct process_status){
        .pid = pid,
        .inner_pid = pid,
        .parent_pid = process.kp_eproc.e_ppid,
        .user = process.kp_eproc.e_ucred.cr_uid,
        .file_user = process.kp_eproc.e_ucred.cr_uid,
        .group = process.kp_eproc.e_ucred.cr_groups[0],
        .caught_signals = process.kp_proc.p_sigcatch,
        .is_stopped = process.kp_proc.p_stat == SSTOP,
        .has_ended = process.kp_proc.p_stat == SZOMB,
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
    if (!*thread.pth_name && read_process(pid, &process))
        return string_copy(process.kp_proc.p_comm);
    return string_format("%.*s", (int)sizeof thread.pth_name, thread.pth_name);
}

/* By the wall clock. */
uint64_t process_birth(pid_t pid)
{
    struct kinfo_proc process;
    return read_process(pid, &process) ? time_from_timeval(process.kp_proc.p_starttime) : 0;
}

uint64_t process_age(pid_t pid)
{
    uint64_t birth = process_birth(pid);
    return birth ? saturating_subtract(clock_gettime_nsec_np(CLOCK_REALTIME), birth) : 0;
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

char *process_working_folder(pid_t pid)
{
    struct proc_vnodepathinfo folders;
    if (proc_pidinfo(pid, PROC_PIDVNODEPATHINFO, 0, &folders, sizeof folders) != sizeof folders)
        return NULL;
    return string_format("%.*s", (int)sizeof folders.pvi_cdir.vip_path, folders.pvi_cdir.vip_path);
}

/* Each user has a temporary folder, and the system tells only one's own. */
char *process_jvm_folder(uid_t user)
{
    char own[PATH_MAX];
    if (user == geteuid() && confstr(_CS_DARWIN_USER_TEMP_DIR, own, sizeof own))
        return string_copy(own);
    AUTO(globfree) glob_t all = {0};
    struct stat status;
    glob("/var/folders/*/*/T", 0, NULL, &all);
    for (size_t i = 0; i < all.gl_pathc; i++)
        if (lstat(all.gl_pathv[i], &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == user)
            return string_copy(all.gl_pathv[i]);
    return string_copy("/tmp");
}

pid_t jvm_socket_peer(int socket_fd)
{
    pid_t peer;
    return getsockopt(socket_fd, SOL_LOCAL, LOCAL_PEERPID, &peer, &(socklen_t){sizeof peer}) ? 0 : peer;
}
