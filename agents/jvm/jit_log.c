#include "jvm/jit_log.h"

#include "common/spool_writer.h"
#include "jvm/vm_structs.h"

#include <dirent.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

/* The file has this size until the JVM opens it, which empties it. */
enum { UNOPENED_SIZE = 1 };

static char path[PATH_MAX];
static atomic_bool is_running, has_jvm_ended;

static bool is_on(const char *name)
{
    const bool *flag = vm_flag(name);
    return flag && *flag;
}

static const char *log_file(void)
{
    const char *const *flag = (const char *const *)vm_flag("LogFile");
    return flag && *flag ? *flag : "";
}

static bool has_size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur != RLIM_INFINITY;
}

void jit_log_start(const char *inbox)
{
    bool *logs = (bool *)vm_flag("LogCompilation");
    const char **file = (const char **)vm_flag("LogFile");
    /* Without /tmp, the compilers would put their own files in the program's folder. */
    if (!logs || !file || *logs || is_on("LogVMOutput") || access("/tmp", W_OK) || has_size_limit() ||
        snprintf(path, sizeof path, "%s/XXXXXX" JIT_LOG_SUFFIX, inbox) >= (int)sizeof path)
        return;
    /* The JVM prints a warning if it cannot create the file, and would let others read it. */
    int fd = mkostemps(path, sizeof JIT_LOG_SUFFIX - 1, O_CLOEXEC);
    if (fd < 0)
        return;
    bool is_marked = write(fd, "\n", UNOPENED_SIZE) == UNOPENED_SIZE;
    close(fd);
    if (!is_marked) {
        unlink(path);
        return;
    }
    *file = path;
    *logs = true;
    is_running = true;
}

/* Where there is no hook, options name the log. */
static void adopt_log_of_options(const char *inbox)
{
    size_t length = strlen(inbox);
    if (is_on("LogCompilation") && strncmp(log_file(), inbox, length) == 0 &&
        strcmp(log_file() + length, "/" JIT_LOG_PATTERN) == 0)
        is_running = snprintf(path, sizeof path, "%s/pid%d" JIT_LOG_SUFFIX, inbox, getpid()) < (int)sizeof path;
}

static bool is_wanted(const char *inbox)
{
    char sign[PATH_MAX];
    return snprintf(sign, sizeof sign, "%s/" JIT_LOG_WANTED_FILE, inbox) < (int)sizeof sign && access(sign, F_OK) == 0;
}

/* A JVM that compiles nothing more sends the agent no event, and may still log a trap every few microseconds. */
static void *watch_collector(void *unused)
{
    while (is_running && !has_jvm_ended) {
        if (!spool_has_collector())
            jit_log_stop();
        nanosleep(&(struct timespec){.tv_sec = 1}, NULL);
    }
    return NULL;
}

/* The JVM never learns of this thread, and none of the program's signals go to it. */
static bool start_watching(void)
{
    sigset_t all, own;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &own);
    bool has_started = pthread_create(&thread, NULL, watch_collector, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    if (has_started)
        pthread_detach(thread);
    return has_started;
}

void jit_log_note_exit(void)
{
    has_jvm_ended = true;
}

void jit_log_announce(const char *inbox)
{
    if (!is_wanted(inbox)) {
        jit_log_stop();
        return;
    }
    if (!is_running)
        adopt_log_of_options(inbox);
    /* A JVM that has printed anything before the flags were set has settled on having no log. */
    struct stat status;
    if (is_running && log_file() == path && (stat(path, &status) || status.st_size == UNOPENED_SIZE))
        jit_log_stop();
    if (is_running && !start_watching())
        jit_log_stop();
    if (!is_running) {
        bool has_own = is_on("LogCompilation") || is_on("LogVMOutput");
        spool_leave_notice(has_own ? NOTICE_JVM_HAS_OWN_LOG : NOTICE_JVM_CANNOT_LOG);
        return;
    }
    struct scratch body = {0};
    scratch_add_string(&body, strrchr(path, '/') + 1);
    spool_send(SPOOL_JIT_LOG, spool_now(), &body);
}

static bool is_part_of_log(int folder_fd, const char *descriptor)
{
    char target[PATH_MAX] = "", own_end[32];
    if (readlinkat(folder_fd, descriptor, target, sizeof target - 1) <= 0 || !strchr(target, '/'))
        return false;
    const char *name = strrchr(target, '/'), *main_name = strrchr(path, '/');
    snprintf(own_end, sizeof own_end, "_pid%d.log", getpid());
    return strncmp(name, main_name, strlen(main_name)) == 0 ||
           (strncmp(name, "/" THREAD_LOG_PREFIX, sizeof THREAD_LOG_PREFIX) == 0 && strstr(name, own_end));
}

/* The files have no names any more, so nobody would see them grow. The JVM keeps them open until it exits. */
static void redirect_files(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    int nowhere = descriptors ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
    for (const struct dirent *entry; nowhere >= 0 && (entry = readdir(descriptors));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (is_part_of_log(dirfd(descriptors), entry->d_name) && dup2(nowhere, fd) == fd)
            fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    if (nowhere >= 0)
        close(nowhere);
    if (descriptors)
        closedir(descriptors);
}

void jit_log_stop(void)
{
    bool *logs = atomic_exchange(&is_running, false) ? (bool *)vm_flag("LogCompilation") : NULL;
    if (!logs)
        return;
    int program_errno = errno;
    *logs = false;
    redirect_files();
    unlink(path);
    errno = program_errno;
}
