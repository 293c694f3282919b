#include "collect/runtimes/runtime_probe.h"

#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROBE_TIMEOUT_MS = 10000 };

bool runtime_probe_answers(const char *const *arguments, const char *glob)
{
    int ends[2];
    if (file_pipe(ends, 0))
        return false;
    AUTO_CLOSE int reply_fd = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t pid;
    int failure = posix_spawn(&pid, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure)
        return false;
    char reply[4096] = "";
    size_t size = 0;
    ssize_t got = 1;
    while (got > 0 && size + 1 < sizeof reply &&
           poll(&(struct pollfd){.fd = reply_fd, .events = POLLIN}, 1, PROBE_TIMEOUT_MS) > 0) {
        got = read(reply_fd, reply + size, sizeof reply - 1 - size);
        size += (size_t)MAX(got, 0);
    }
    if (waitpid(pid, NULL, WNOHANG) == 0) {
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
    return text_matches(glob, reply);
}
