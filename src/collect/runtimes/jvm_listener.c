#include "collect/runtimes/jvm_listener.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/os/jvm_socket.h"
#include "collect/os/signals.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#define START_UP_WAIT (3 * SECOND)
#define LISTENER_WAIT (10 * SECOND)
#define DISABLING_FLAG "+DisableAttachMechanism"

enum { POLL_MICROSECONDS = 5000, SEARCH_LIMIT = 4 << 20, REPLY_TIMEOUT_SECONDS = 30 };

/* JDK 8 accepts only its own user and group, even in place of root. */
static int connect_as(int fd, const struct sockaddr_un *address, const struct process_status *owner)
{
    gid_t group = getegid();
    bool pretends = geteuid() == 0 && setegid(owner->group) == 0 && seteuid(owner->user) == 0;
    int failure = connect(fd, (const struct sockaddr *)address, sizeof *address);
    if ((pretends && seteuid(0)) || setegid(group))
        return -1;
    return failure;
}

/* Returns -1 unless the socket is there, is no link to another, and has the JVM itself at its other end. */
static int try_connect(const struct target *target, int folder_fd)
{
    AUTO_FREE char *name = string_format(".java_pid%d", target->status.inner_pid);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct stat status;
    AUTO_CLOSE int pin = jvm_socket_find(folder_fd, name, &target->status, &status, &address);
    if (pin < 0 || !S_ISSOCK(status.st_mode) || status.st_uid != target->status.user)
        return -1;
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    const struct timeval timeout = {.tv_sec = REPLY_TIMEOUT_SECONDS};
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    return connect_as(fd, &address, &target->status) == 0 && jvm_socket_peer(fd) == target->pid ? file_take(&fd) : -1;
}

/* On macOS, HotSpot puts "Java: " before its threads' names. */
static bool has_thread(pid_t pid, const char *name)
{
    AUTO(vector_free) thread_list threads = {0};
    process_list_threads(pid, &threads);
    vector_each (thread, &threads) {
        AUTO_FREE char *found = process_thread_name(pid, *thread);
        if (found && text_starts_with(found + (text_starts_with(found, "Java: ") ? strlen("Java: ") : 0), name))
            return true;
    }
    return false;
}

/* The counters for jps hold all options, also those from files. Returns -1 if there are none. */
static int open_counters(const struct target *target, int folder_fd)
{
    int own = openat(folder_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC), found = -1;
    DIR *folder = own < 0 ? NULL : fdopendir(own);
    AUTO_FREE char *name = string_format("%d", target->status.inner_pid);
    for (const struct dirent *entry; folder && found < 0 && (entry = readdir(folder));) {
        AUTO_CLOSE int users = text_starts_with(entry->d_name, "hsperfdata_")
                                   ? openat(own, entry->d_name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                                   : -1;
        struct stat status;
        if (fstatat(users, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode) &&
            status.st_uid == target->status.user)
            found = openat(users, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    }
    if (folder)
        closedir(folder);
    return found;
}

static bool attach_is_disabled(const struct target *target, int folder_fd)
{
    AUTO(buffer_free) struct buffer text = {0};
    process_read_words(target->pid, PROCESS_ARGUMENTS, &text);
    process_read_words(target->pid, PROCESS_ENVIRONMENT, &text);
    AUTO_CLOSE int counters = open_counters(target, folder_fd);
    struct stat status;
    if (counters >= 0 && fstat(counters, &status) == 0 && S_ISREG(status.st_mode))
        file_read_some(counters, SEARCH_LIMIT, &text);
    return text.size && memmem(text.data, text.size, DISABLING_FLAG, strlen(DISABLING_FLAG));
}

/* Until it has a handler, SIGQUIT kills the JVM. Older builds of JDK 8 give their threads no names. */
static bool handles_the_signal(const struct target *target, int folder_fd)
{
    struct process_status now;
    if (!process_read_status(target->pid, &now) || !(now.caught_signals & 1 << (SIGQUIT - 1)))
        return false;
    if (has_thread(target->pid, "VM Thread"))
        return has_thread(target->pid, "Signal Dispatch");
    AUTO_CLOSE int counters = open_counters(target, folder_fd);
    struct stat status;
    return counters >= 0 && fstat(counters, &status) == 0 && process_age(target->pid) > START_UP_WAIT;
}

static bool keep_waiting(const struct target *target, uint64_t deadline)
{
    usleep(POLL_MICROSECONDS);
    return clock_now() < deadline && process_birth(target->pid) == target->birth && !signals_interruption();
}

/* SIGQUIT starts the listener if the JVM finds this file. Otherwise it prints a thread dump. */
static struct error *start_listener(const struct target *target, int folder_fd, int *socket_fd)
{
    AUTO_FREE char *name = string_format(".attach_pid%d", target->status.inner_pid);
    unlinkat(folder_fd, name, 0);
    AUTO_CLOSE int trigger = openat(folder_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool sent = trigger >= 0 && (geteuid() != 0 || fchown(trigger, target->status.user, target->status.group) == 0) &&
                process_birth(target->pid) == target->birth && kill(target->pid, SIGQUIT) == 0;
    int failure = errno;
    for (uint64_t deadline = clock_now() + LISTENER_WAIT;
         sent && (*socket_fd = try_connect(target, folder_fd)) < 0 && keep_waiting(target, deadline);)
        continue;
    unlinkat(folder_fd, name, 0);
    if (!sent)
        return error_system(failure, "cannot ask the JVM to start its attach listener");
    return *socket_fd >= 0 ? NULL : error_new("the JVM did not start its attach listener; if it is busy, try again");
}

struct error *jvm_listener_connect(const struct target *target, int *socket_fd)
{
    AUTO_CLOSE int folder_fd = jvm_socket_open_folder(&target->status);
    struct process_status now;
    if (folder_fd < 0 || !process_read_status(target->pid, &now))
        return error_system(errno, "cannot open the JVM's /tmp");
    if (now.is_stopped)
        return error_new("the JVM is stopped; let it continue, and attach again");
    for (uint64_t deadline = clock_now() + START_UP_WAIT; (*socket_fd = try_connect(target, folder_fd)) < 0;) {
        bool is_ready = handles_the_signal(target, folder_fd);
        if (attach_is_disabled(target, folder_fd))
            return error_new("the JVM runs with -XX:" DISABLING_FLAG "; start it without that, or under hotasm");
        if (is_ready && !has_thread(target->pid, "Attach Listener"))
            return start_listener(target, folder_fd, socket_fd);
        if (keep_waiting(target, deadline))
            continue;
        if (is_ready)
            return error_new("the JVM's attach socket has been deleted from /tmp; on JDK 17 or later, \"jcmd %d "
                             "VM.version\" makes a new one",
                             target->pid);
        return error_new("the JVM has no attach socket, and would die of the signal that asks for one (it is still "
                         "starting, or runs with -Xrs); attach again later, or start it under hotasm");
    }
    return NULL;
}
