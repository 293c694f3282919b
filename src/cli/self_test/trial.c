#include "cli/self_test/trial.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/vector.h"
#include "collect/os/shell_status.h"
#include "collect/os/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIME_LIMIT (180 * SECOND)
#define TIME_TO_END (5 * SECOND)

enum { TICK_MILLISECONDS = 20, CANNOT_RUN = 127 };

static bool redirect(int stream, const char *path, int flags)
{
    AUTO_CLOSE int fd = open(path, flags, 0600);
    return fd >= 0 && dup2(fd, stream) == stream;
}

/* Outside the terminal's foreground, hotasm lets sudo ask for no password. The user's JVM options could change the
 * truth. */
static _Noreturn void become(char *const *command, char *const *environment, const char *folder)
{
    signals_restore_in_child();
    if (setpgid(0, 0) == 0 && chdir(folder) == 0 && redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
        redirect(STDOUT_FILENO, "output", O_WRONLY | O_CREAT | O_TRUNC) &&
        redirect(STDERR_FILENO, "errors", O_WRONLY | O_CREAT | O_TRUNC))
        execve(command[0], command, environment);
    _exit(CANNOT_RUN);
}

static bool wait_for(pid_t pid, uint64_t limit, bool heeds_interruption, int *status)
{
    for (uint64_t start = clock_now(); waitpid(pid, status, WNOHANG) != pid; poll(NULL, 0, TICK_MILLISECONDS))
        if (clock_now() - start > limit || (heeds_interruption && signals_interruption()))
            return false;
    return true;
}

static void end_group(pid_t pid)
{
    int status;
    kill(-pid, SIGTERM);
    if (wait_for(pid, TIME_TO_END, false, &status))
        return;
    kill(-pid, SIGKILL);
    wait_for(pid, TIME_TO_END, false, &status);
}

static char *text_in(const char *folder, const char *name)
{
    char *text = file_text("%s/%s", folder, name);
    return text ? text : string_copy("");
}

struct error *trial_run(const char *const *command, const char *folder, struct trial *trial)
{
    *trial = (struct trial){0};
    AUTO(vector_free) VECTOR(char *) environment = {0};
    for (char **setting = environ; *setting; setting++)
        if (!text_matches_any(TEXT_LIST("JAVA_TOOL_OPTIONS=*", "_JAVA_OPTIONS=*", "JDK_JAVA_OPTIONS=*"), *setting))
            vector_push(&environment, *setting);
    vector_push(&environment, NULL);
    pid_t pid = fork();
    if (pid < 0)
        return error_system(errno, "cannot start a process");
    if (pid == 0)
        become((char *const *)command, environment.items, folder);
    setpgid(pid, pid);
    int status;
    if (!wait_for(pid, TIME_LIMIT, true, &status)) {
        end_group(pid);
        return signals_interruption() ? error_new("it was interrupted")
                                      : error_new("it did not end in %s", text_duration(TIME_LIMIT).text);
    }
    *trial = (struct trial){.status = WIFSIGNALED(status) ? SHELL_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status),
                            .output = text_in(folder, "output"),
                            .errors = text_in(folder, "errors")};
    return NULL;
}

void trial_free(struct trial *trial)
{
    free(trial->output);
    free(trial->errors);
}
