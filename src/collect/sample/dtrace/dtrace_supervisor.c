#include "collect/sample/dtrace/dtrace_supervisor.h"

#include "base/clock.h"
#include "base/file.h"
#include "collect/os/shell_status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define SPIN_LIMIT (5 * SECOND)
#define GRACE (3 * SECOND)

enum { DESCRIPTOR_LIMIT = 4096, NAP_MILLISECONDS = 2 };

static _Noreturn void become_dtrace(char *const *command)
{
    setpgid(0, 0);
    close(STDIN_FILENO);
    (void)!open("/dev/null", O_RDONLY);
    /* dtrace leaves a signal ignored if it starts so, and these are the ones that end it. */
    signal(SIGTERM, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* We read its messages, and sudo translates its own. */
    setenv("LC_ALL", "C", 1);
    execv(command[0], command);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", command[0], strerror(errno));
    _exit(SHELL_CANNOT_EXECUTE);
}

/* Exits with dtrace's status if that ends in time. */
static void await_end(pid_t dtrace, uint64_t longest, int nap)
{
    int status;
    for (uint64_t deadline = clock_now() + longest; clock_now() < deadline; poll(NULL, 0, nap))
        if (waitpid(dtrace, &status, WNOHANG) == dtrace)
            _exit(shell_status_of(status));
}

/* Standard input is a pipe from hotasm. A byte asks for a stop, and its end means that nobody reads dtrace any more. */
static _Noreturn void supervise(char *const *command)
{
    pid_t dtrace = fork();
    if (dtrace == 0)
        become_dtrace(command);
    if (dtrace < 0) {
        dprintf(STDERR_FILENO, "cannot start a process: %s\n", strerror(errno));
        _exit(SHELL_CANNOT_EXECUTE);
    }
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    char byte;
    (void)!read(STDIN_FILENO, &byte, 1);
    /* Some versions of sudo take no signals from their user. The script exits when it samples us. */
    if (kill(dtrace, SIGTERM) && errno == EPERM)
        await_end(dtrace, SPIN_LIMIT, 0);
    while (read(STDIN_FILENO, &byte, 1) > 0)
        continue;
    await_end(dtrace, GRACE, NAP_MILLISECONDS);
    kill(-dtrace, SIGKILL);
    await_end(dtrace, GRACE, NAP_MILLISECONDS);
    _exit(SHELL_SIGNAL_BASE + SIGKILL);
}

/*
 * Any other descriptor of hotasm's would be kept open, such as the pipe that holds the program, the workspace's lock,
 * or our output.
 */
static void keep_only(const int standard[3])
{
    int copies[3];
    for (int i = 0; i < 3; i++)
        copies[i] = fcntl(standard[i], F_DUPFD, 3);
    for (int i = 0; i < 3; i++)
        dup2(copies[i], i);
    for (int fd = 3; fd < MAX(DESCRIPTOR_LIMIT, copies[2] + 1); fd++)
        close(fd);
}

struct error *dtrace_supervisor_start(struct dtrace_supervisor *supervisor, dtrace_command_maker *make_command,
                                      void *context)
{
    int control[2] = {-1, -1}, output[2] = {-1, -1}, errors[2] = {-1, -1};
    int number = file_pipe(control, 0);
    number = number ? number : file_pipe(output, 0);
    number = number ? number : file_pipe(errors, 0);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    pid_t pid = number ? -1 : fork();
    if (pid == 0) {
        setpgid(0, 0);
        keep_only((int[]){control[0], output[1], errors[1]});
        supervise(make_command(context, getpid()));
    }
    number = number ? number : errno;
    sigprocmask(SIG_SETMASK, &before, NULL);
    file_close(&control[0]);
    file_close(&output[1]);
    file_close(&errors[1]);
    AUTO_CLOSE int control_fd = control[1];
    AUTO_CLOSE int output_fd = output[0];
    AUTO_CLOSE int errors_fd = errors[0];
    if (pid < 0)
        return error_system(number, "cannot start dtrace");
    fcntl(output_fd, F_SETFL, O_NONBLOCK);
    fcntl(errors_fd, F_SETFL, O_NONBLOCK);
    *supervisor = (struct dtrace_supervisor){.pid = pid,
                                             .control_fd = file_take(&control_fd),
                                             .output_fd = file_take(&output_fd),
                                             .errors_fd = file_take(&errors_fd)};
    return NULL;
}

void dtrace_supervisor_ask_to_stop(const struct dtrace_supervisor *supervisor)
{
    if (supervisor->pid)
        file_write_all(supervisor->control_fd, "", 1);
}

int dtrace_supervisor_close(struct dtrace_supervisor *supervisor)
{
    if (!supervisor->pid)
        return 0;
    file_close(&supervisor->output_fd);
    file_close(&supervisor->errors_fd);
    file_close(&supervisor->control_fd);
    int status = 0;
    while (waitpid(supervisor->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    supervisor->pid = 0;
    return shell_status_of(status);
}
