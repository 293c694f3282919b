#include "collect/program/launch.h"

#include "base/file.h"
#include "base/text.h"
#include "base/working_folder.h"
#include "collect/os/host.h"
#include "collect/os/shell_status.h"
#include "collect/os/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MACOS_FILE_LIMIT = 10240 };

void launch_plan_init(struct launch_plan *plan, char *const *command)
{
    *plan = (struct launch_plan){0};
    for (; *command; command++)
        vector_push(&plan->arguments, *command);
    vector_push(&plan->arguments, NULL);
}

void launch_plan_insert_argument(struct launch_plan *plan, size_t position, const char *argument)
{
    vector_push(&plan->arguments, NULL);
    const char **at = &plan->arguments.items[position];
    memmove(at + 1, at, (plan->arguments.count - 1 - position) * sizeof *at);
    *at = arena_format(&plan->arena, "%s", argument);
}

void launch_plan_set(struct launch_plan *plan, const char *name, const char *value)
{
    vector_push(&plan->settings, arena_format(&plan->arena, "%s=%s", name, value));
}

const char *launch_plan_join(struct launch_plan *plan, const char *first, char separator, const char *second)
{
    first = first ? first : "";
    second = second ? second : "";
    return arena_format(&plan->arena, "%s%.*s%s", first, *first && *second, &separator, second);
}

const char *launch_plan_get(const struct launch_plan *plan, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = plan->settings.count; i--;)
        if (strncmp(plan->settings.items[i], name, length) == 0 && plan->settings.items[i][length] == '=')
            return plan->settings.items[i] + length + 1;
    return getenv(name);
}

void launch_plan_prepend(struct launch_plan *plan, const char *name, const char *before)
{
    launch_plan_set(plan, name, launch_plan_join(plan, before, ':', launch_plan_get(plan, name)));
}

void launch_plan_free(struct launch_plan *plan)
{
    vector_free(&plan->arguments);
    vector_free(&plan->settings);
    arena_free(&plan->arena);
}

char *launch_describe(char *const *command)
{
    struct buffer line = {0};
    for (char *const *word = command; *word; word++) {
        buffer_print(&line, word == command ? "" : " ");
        text_add_shell_word(&line, *word);
    }
    return buffer_text(&line);
}

static _Noreturn void become_program(const struct launch_plan *plan, const struct inherited_timers *timers, int go_fd,
                                     int failure_fd)
{
    signals_restore_in_child();
    char go;
    if (read(go_fd, &go, 1) != 1)
        _exit(SHELL_NOT_FOUND);
    vector_each (setting, &plan->settings)
        putenv((char *)*setting);
    inheritance_start_timers(timers);
    execvp(plan->arguments.items[0], (char *const *)plan->arguments.items);
    int failure = errno;
    file_write_all(failure_fd, &failure, sizeof failure);
    _exit(failure == ENOENT ? SHELL_NOT_FOUND : SHELL_CANNOT_EXECUTE);
}

void launch_raise_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        /* macOS calls its hard limit infinite, and may refuse that. */
        if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max}))
            setrlimit(RLIMIT_NOFILE,
                      &(struct rlimit){.rlim_cur = MAX(limit.rlim_cur, MACOS_FILE_LIMIT), .rlim_max = limit.rlim_max});
    }
}

static struct error *cannot_start(int number, const char *what)
{
    struct error *error = error_system(number, "cannot start %s", what);
    return number == EAGAIN ? error_advice(error, "raise the limit on processes (ulimit -u, or the container's)")
                            : error;
}

struct error *launch_hold(struct launch *launch, const struct launch_plan *plan)
{
    int go[2] = {-1, -1}, failure[2] = {-1, -1};
    int number = file_pipe(go, 0);
    number = number ? number : file_pipe(failure, 0);
    number = number ? number : signals_take_over();
    struct inherited_timers timers = inheritance_take_timers();
    pid_t pid = number ? -1 : fork();
    if (pid == 0) {
        close(go[1]);
        become_program(plan, &timers, go[0], failure[1]);
    }
    number = number ? number : errno;
    file_close(&go[0]);
    file_close(&failure[1]);
    if (pid < 0) {
        file_close(&go[1]);
        file_close(&failure[0]);
        signals_restore();
        return cannot_start(number, "a process");
    }
    *launch = (struct launch){
        .pid = pid, .name = plan->arguments.items[0], .go_fd = go[1], .failure_fd = failure[0], .timers = timers};
    getrlimit(RLIMIT_NOFILE, &launch->file_limit);
    launch_raise_file_limit();
    number = signals_forward_to(pid);
    if (number)
        launch_close(launch);
    return number ? cannot_start(number, "a thread") : NULL;
}

void launch_leave_folder(struct launch *launch)
{
    if (!launch->folder)
        launch->folder = working_folder_path();
    if (launch->folder)
        (void)!chdir("/");
}

void launch_return_to_folder(const struct launch *launch)
{
    if (launch->folder)
        (void)!chdir(launch->folder);
}

/* Without execute permission, path_find_program does not find the file that execvp tried. */
static struct error *explain_refusal(const char *name, const char *path)
{
    struct error *error = error_system(EACCES, "cannot run \"%s\"", name);
    struct stat status;
    if (!path)
        return error_advice(error, "no folder on PATH that this user may enter has an executable file of that name");
    if (stat(path, &status))
        return error_advice(error, "this user may not enter one of the folders above it");
    AUTO_FREE char *folder = path_folder(path);
    AUTO_CLOSE int folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder_fd >= 0 && !host_may_execute_in(folder_fd))
        return error_advice(error, "its file system is mounted noexec, so copy it to another");
    return error_advice(error, access(path, X_OK) ? "make it executable with chmod +x"
                                                  : "check that the interpreter on its #! line may be run");
}

static struct error *explain_exec(const char *name, int number)
{
    AUTO_FREE char *path = *name ? path_find_program(name) : NULL;
    struct stat status;
    bool exists = path && stat(path, &status) == 0;
    if (number == ENOENT && exists)
        return error_new("cannot run \"%s\": its interpreter or dynamic loader was not found; check its #! line, or "
                         "the system that it was built for",
                         name);
    if (number == ENOENT)
        return error_new("cannot run \"%s\": %s", name,
                         path ? "no such file; check the path"
                              : "not found on PATH; check the spelling, or give its path");
    if (exists && S_ISDIR(status.st_mode))
        return error_new("cannot run \"%s\": it is a directory; name a program", name);
    return number == EACCES ? explain_refusal(name, path) : error_system(number, "cannot run \"%s\"", name);
}

static bool reap(struct launch *launch, int options)
{
    if (launch->has_ended)
        return true;
    siginfo_t end = {0};
    int failed;
    while ((failed = waitid(P_PID, (id_t)launch->pid, &end, WEXITED | WNOWAIT | options)) && errno == EINTR)
        continue;
    /* macOS may report a stop here too. */
    if (!failed && options & WNOHANG && (!end.si_pid || end.si_code == CLD_STOPPED))
        return false;
    signals_forget_program();
    int status = 0;
    while (wait4(launch->pid, &status, 0, &launch->usage) < 0 && errno == EINTR)
        continue;
    launch->has_ended = true;
    launch->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    launch->exit_status = launch->fatal_signal ? STATUS_SIGNAL_BASE + launch->fatal_signal : WEXITSTATUS(status);
    return true;
}

struct error *launch_release(struct launch *launch)
{
    launch->is_released = true;
    file_write_all(launch->go_fd, "", 1);
    AUTO(buffer_free) struct buffer reply = {0};
    int number;
    file_read_some(launch->failure_fd, sizeof number, &reply);
    if (reply.size < sizeof number)
        return NULL;
    memcpy(&number, reply.data, sizeof number);
    reap(launch, 0);
    launch_return_to_folder(launch);
    return explain_exec(launch->name, number);
}

bool launch_has_ended(struct launch *launch)
{
    return reap(launch, WNOHANG);
}

void launch_await_end(struct launch *launch)
{
    if (launch->pid && launch->is_released)
        reap(launch, 0);
}

void launch_close(struct launch *launch)
{
    if (!launch->pid)
        return;
    file_close(&launch->go_fd);
    file_close(&launch->failure_fd);
    reap(launch, 0);
    signals_restore();
    if (!launch->is_released)
        inheritance_start_timers(&launch->timers);
    launch_return_to_folder(launch);
    free(TAKE(launch->folder));
    setrlimit(RLIMIT_NOFILE, &launch->file_limit);
    launch->pid = 0;
}
