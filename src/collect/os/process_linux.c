#include "collect/os/process.h"

#include "base/clock.h"
#include "base/file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORDS_SIZE_LIMIT = 4 << 20, STAT_SIZE_LIMIT = 1024 };

/* These are fields of /proc/PID/stat, as proc(5) numbers them. */
enum { PARENT_FIELD = 4, USER_TIME_FIELD = 14, REAPED_USER_TIME_FIELD = 16, THREADS_FIELD = 20, START_TIME_FIELD = 22 };

/* Returns the number at `index` on a line of /proc/PID/status. A negative index means the last number. */
static uint64_t field_of(const char *status, const char *key, int index, int base)
{
    const char *at = strstr(status, key);
    uint64_t value = 0;
    char *end;
    for (at = at ? at + strlen(key) : "\n"; *at == '\t'; at = end) {
        value = strtoull(at, &end, base);
        if (index-- == 0 || end == at)
            break;
    }
    return value;
}

bool process_read_status(pid_t pid, struct process_status *status)
{
    AUTO_FREE char *text = file_text("/proc/%d/status", pid);
    const char *state = text ? strstr(text, "\nState:\t") : NULL;
    if (!state)
        return false;
    char letter = state[strlen("\nState:\t")];
    *status = (struct process_status){
        .pid = (pid_t)field_of(text, "\nTgid:", 0, 10),
        .inner_pid = (pid_t)field_of(text, strstr(text, "\nNStgid:") ? "\nNStgid:" : "\nTgid:", -1, 10),
        .parent_pid = (pid_t)field_of(text, "\nPPid:", 0, 10),
        .file_user = (uid_t)field_of(text, "\nUid:", -1, 10),
        .user = (uid_t)field_of(text, "\nUid:", 1, 10),
        .group = (gid_t)field_of(text, "\nGid:", 1, 10),
        .caught_signals = field_of(text, "\nSigCgt:", 0, 16),
        .is_stopped = letter == 'T' || letter == 't',
        .has_ended = (letter == 'Z' || letter == 'X') && field_of(text, "\nThreads:", 0, 10) <= 1,
    };
    return true;
}

static void add_ids_in(const char *path, thread_list *ids)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (isdigit((unsigned char)*entry->d_name))
            vector_push(ids, (pid_t)strtol(entry->d_name, NULL, 10));
    if (folder)
        closedir(folder);
}

void process_add_threads(pid_t pid, thread_list *threads)
{
    AUTO_FREE char *path = string_format("/proc/%d/task", pid);
    add_ids_in(path, threads);
}

void process_add_all(thread_list *pids)
{
    add_ids_in("/proc", pids);
}

long long process_latest_pid(void)
{
    return file_number("/proc/sys/kernel/ns_last_pid", -1);
}

char *process_thread_name(pid_t pid, pid_t tid)
{
    return file_text("/proc/%d/task/%d/comm", pid, tid);
}

uint64_t process_birth(pid_t pid)
{
    AUTO_FREE char *text = file_text("/proc/%d/stat", pid);
    const char *at = text ? strrchr(text, ')') : NULL;
    for (int field = 2; at && field < START_TIME_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) + 1 : 0;
}

uint64_t process_age(pid_t pid)
{
    uint64_t birth = process_birth(pid);
    return birth ? saturating_subtract(clock_read(CLOCK_BOOTTIME),
                                       (birth - 1) * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK)))
                 : 0;
}

uint64_t process_cpu_time(pid_t pid)
{
    clockid_t clock;
    return clock_getcpuclockid(pid, &clock) ? 0 : clock_read(clock);
}

/* The time in the kernel follows that in user code. */
static struct cpu_usage usage_from_ticks(const uint64_t ticks[2])
{
    uint64_t tick = SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    return (struct cpu_usage){.total = (ticks[0] + ticks[1]) * tick, .kernel = ticks[1] * tick};
}

bool process_read_usage(pid_t pid, struct process_usage *usage)
{
    char text[STAT_SIZE_LIMIT];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    AUTO_CLOSE int fd = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, text, sizeof text - 1);
    text[MAX(size, 0)] = 0;
    char *name = strchr(text, '('), *name_end = strrchr(text, ')');
    if (!name || !name_end || strlen(name_end) < strlen(") S"))
        return false;
    char state = name_end[2], *at = name_end + strlen(") S");
    uint64_t fields[START_TIME_FIELD + 1] = {0};
    for (int field = PARENT_FIELD; field <= START_TIME_FIELD; field++)
        fields[field] = strtoull(at, &at, 10);
    *usage = (struct process_usage){.parent_pid = (pid_t)fields[PARENT_FIELD],
                                    .birth = fields[START_TIME_FIELD] + 1,
                                    .own = usage_from_ticks(&fields[USER_TIME_FIELD]),
                                    .reaped = usage_from_ticks(&fields[REAPED_USER_TIME_FIELD]),
                                    .is_ready_to_run = state == 'R',
                                    .has_ended = state == 'Z' && fields[THREADS_FIELD] <= 1};
    snprintf(usage->name.text, sizeof usage->name.text, "%.*s", (int)(name_end - name - 1), name + 1);
    uint64_t exact = process_cpu_time(pid);
    usage->own.total = MAX(usage->own.total, exact);
    /* One that is being reaped may be in its parent's figures already. */
    return state != 'X';
}

bool process_is_privileged(pid_t pid)
{
    AUTO_FREE char *text = file_text("/proc/%d/status", pid);
    if (!text)
        return false;
    if (field_of(text, "\nUid:", 0, 10) != field_of(text, "\nUid:", 2, 10) ||
        field_of(text, "\nGid:", 0, 10) != field_of(text, "\nGid:", 2, 10))
        return true;
    AUTO_FREE char *link = string_format("/proc/%d/exe", pid);
    char first;
    return readlink(link, &first, 1) < 0 && errno == EACCES;
}

bool process_sees_file(pid_t pid, const char *path)
{
    AUTO_FREE char *its_path = string_format("/proc/%d/root%s", pid, path);
    struct stat ours, its;
    return stat(path, &ours) == 0 && stat(its_path, &its) == 0 && ours.st_dev == its.st_dev &&
           ours.st_ino == its.st_ino;
}

int process_open_temporary_folder(pid_t pid)
{
    AUTO_FREE char *path = string_format("/proc/%d/root/tmp", pid);
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    /* If the process's /tmp is a link, it is followed only if it is our own /tmp too. */
    return fd < 0 && process_sees_file(pid, "/") ? open("/tmp", O_RDONLY | O_DIRECTORY | O_CLOEXEC) : fd;
}

bool process_read_words(pid_t pid, enum process_words which, struct buffer *words)
{
    AUTO_FREE char *path = string_format("/proc/%d/%s", pid, which == PROCESS_ARGUMENTS ? "cmdline" : "environ");
    AUTO_CLOSE int fd = file_open_regular(path);
    return fd >= 0 && file_read_some(fd, WORDS_SIZE_LIMIT, words) == 0;
}

struct error *process_check_access(pid_t pid, const struct process_status *status)
{
    AUTO_FREE char *path = string_format("/proc/%d/maps", pid);
    AUTO_CLOSE int fd = file_open_regular(path);
    if (fd >= 0)
        return NULL;
    struct error *error = error_system(errno, "cannot look into process %d", pid);
    if (error->number != EACCES && error->number != EPERM)
        return error;
    if (geteuid() == 0)
        return error_advice(error,
                            "root needs CAP_SYS_PTRACE for that, so start the container with --cap-add SYS_PTRACE");
    return error_advice(
        error, status->user == geteuid()
                   ? "it is setuid or setgid, has capabilities or has made itself private, so run hotasm as root"
                   : "run hotasm as its user or as root");
}

int64_t process_clock_offset(pid_t pid)
{
    AUTO_FREE char *text = pid ? file_text("/proc/%d/timens_offsets", pid) : file_text("/proc/self/timens_offsets");
    char *at = text ? strstr(text, "monotonic") : NULL;
    if (!at)
        return 0;
    int64_t seconds = strtoll(at + strlen("monotonic"), &at, 10);
    return seconds * 1000000000 + strtoll(at, NULL, 10);
}
