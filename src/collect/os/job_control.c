#include "collect/os/job_control.h"

#include "base/file.h"
#include "collect/os/host.h"
#include "collect/os/process.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_NAP_MILLISECONDS = 200, ANCESTOR_LIMIT = 64 };

static int open_terminal(void)
{
    return open("/dev/tty", O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/* Returns the process group that has the terminal, or -1. */
static pid_t foreground_group(void)
{
    AUTO_CLOSE int terminal = open_terminal();
    return terminal < 0 ? -1 : tcgetpgrp(terminal);
}

static bool move_terminal(pid_t from_group, pid_t to_group)
{
    AUTO_CLOSE int terminal = open_terminal();
    return terminal >= 0 && tcgetpgrp(terminal) == from_group && tcsetpgrp(terminal, to_group) == 0;
}

static bool is_pipe(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

void job_begin(struct job *job, pid_t program)
{
    job->program = program;
    job->leads_group = getpgrp() == getpid();
    job->ended_program = 0;
    job->is_in_pipeline = is_pipe(STDOUT_FILENO) || is_pipe(STDERR_FILENO);
    /* In a pipeline, only a program that may read the terminal takes it from the others. */
    job->may_hand_over_terminal =
        program && job->leads_group && (!job->is_in_pipeline || isatty(STDIN_FILENO)) && foreground_group() >= 0;
    if (program)
        witness_start(&job->witness);
}

static bool has_own_group(const struct job *job)
{
    return getpgid(job->program) == job->program;
}

/* If we lead the group, all in it are the program's, but for the commands that our parent put in our pipeline. */
static bool is_orphan_of_job(const struct job *job, pid_t pid, pid_t parent_pid)
{
    return job->leads_group && getpgid(pid) == getpgrp() && getpgid(parent_pid) != getpgrp() && parent_pid != getppid();
}

bool job_has_sent(const struct job *job, const struct caught_signal *caught)
{
    pid_t program = job->program ? job->program : job->ended_program, pid = caught->sender;
    if (!program || !caught->is_from_process)
        return false;
    struct process_status status;
    for (int i = 0; i < ANCESTOR_LIMIT && pid > 1 && pid != program && process_read_status(pid, &status); i++) {
        /* As the first process of a pid namespace, hotasm is the parent of orphans. */
        if (status.parent_pid == getpid() || is_orphan_of_job(job, pid, status.parent_pid))
            return true;
        pid = status.parent_pid;
    }
    return pid == program;
}

static bool is_terminal_signal(int number)
{
    return number == SIGINT || number == SIGQUIT || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU ||
           number == SIGWINCH || number == SIGHUP || number == SIGCONT;
}

static void pass_on_from_process(const struct job *job, const struct caught_signal *caught, bool is_for_group)
{
    if (is_for_group) {
        /* The program has it already, unless it has left a group that it could not have left without hotasm. */
        if (job->leads_group && has_own_group(job))
            kill(-job->program, caught->number);
        return;
    }
    /* The program's own processes mean its parent, or their group if no witness tells. Pid 1 would be the program. */
    if (job_has_sent(job, caught) && !(getpid() == 1 && job->witness.pid))
        return;
    if (caught->has_value)
        host_queue_signal(job->program, caught->number, caught->value);
    else
        kill(job->program, caught->number);
}

/* Another command of the pipeline, such as a pager, was stopped for using the terminal. It keeps it from now on. */
static bool give_terminal_to_pipeline(struct job *job)
{
    if (!job->is_in_pipeline || !job->may_hand_over_terminal || !move_terminal(job->program, getpgrp()))
        return false;
    job->may_hand_over_terminal = false;
    kill(0, SIGCONT);
    return true;
}

void job_pass_on(struct job *job, const struct caught_signal *caught)
{
    int number = caught->number;
    /* The witness is asked about a terminal's signals too, so that they do not hide later ones. */
    bool is_for_group =
        (caught->is_from_process || is_terminal_signal(number)) && witness_got(&job->witness, number, caught->sender);
    if (caught->is_from_process) {
        pass_on_from_process(job, caught, is_for_group);
    } else if ((number == SIGTTIN || number == SIGTTOU) && give_terminal_to_pipeline(job)) {
        return;
    } else if ((number == SIGHUP || number == SIGCONT) && getsid(0) == getpid()) {
        /* A terminal that hangs up tells the session's leader alone. */
        kill(job->program, number);
    } else if (is_terminal_signal(number) && job->leads_group && has_own_group(job)) {
        kill(-job->program, number);
    }
}

static bool is_still_stopped(pid_t program)
{
    struct process_status status;
    if (!process_read_status(program, &status) || status.is_stopped)
        return true;
    /* A first thread that has ended is never shown as stopped. */
    AUTO(vector_free) thread_list threads = {0};
    process_list_threads(program, &threads);
    vector_each (thread, &threads)
        if (process_read_status(*thread, &status) && status.pid == program && status.is_stopped)
            return true;
    return false;
}

/* Someone may continue or kill the program by its own pid, which a stopped hotasm cannot notice by itself. */
static pid_t start_waker(pid_t program)
{
    pid_t sleeper = getpid(), waker = fork();
    if (waker)
        return waker;
    setpgid(0, 0);
    for (int nap = 1; getppid() == sleeper; nap = MIN(2 * nap, LONGEST_NAP_MILLISECONDS)) {
        if (!is_still_stopped(program))
            kill(sleeper, SIGCONT);
        poll(NULL, 0, nap);
    }
    _exit(0);
}

static bool is_pending(int number)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, number);
}

static sigset_t set_of(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static void stop_by_default_action(int number)
{
    sigset_t only = set_of(number);
    struct sigaction ours;
    bool can_be_caught = sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &ours) == 0;
    raise(number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    if (can_be_caught)
        sigaction(number, &ours, NULL);
}

void job_stop(const struct job *job, int number)
{
    if (job->on_stop)
        job->on_stop(true);
    /* Stopping would discard a SIGCONT that has come meanwhile. */
    if (!is_pending(SIGCONT))
        stop_by_default_action(number);
    if (job->on_stop)
        job->on_stop(false);
}

static siginfo_t look_at_program(const struct job *job, int options)
{
    siginfo_t change = {0};
    waitid(P_PID, (id_t)job->program, &change, WNOHANG | options);
    return change;
}

static void stop_with_program(struct job *job, int number)
{
    bool had_terminal = foreground_group() == job->program;
    /* Ctrl-Z reached only the program's group, and a shell waits until the whole pipeline has stopped. */
    if (had_terminal && job->is_in_pipeline && number == SIGTSTP)
        kill(0, number);
    pid_t waker = start_waker(job->program);
    job_stop(job, number);
    if (waker > 0) {
        kill(waker, SIGKILL);
        waitpid(waker, NULL, 0);
    }
    bool was_continued = is_pending(SIGCONT);
    sigset_t continuing = set_of(SIGCONT);
    if (was_continued)
        sigwait(&continuing, &(int){0});
    witness_got(&job->witness, SIGCONT, 0);
    /* A shell continues the whole group, and the program is then running already. */
    if (look_at_program(job, WSTOPPED | WCONTINUED | WEXITED | WNOWAIT).si_pid)
        return;
    if (had_terminal || (job->may_hand_over_terminal && has_own_group(job)))
        move_terminal(getpgrp(), job->program);
    /* In a group that no shell looks after, only SIGSTOP stops a process. The program would have run on there. */
    if (was_continued || number != SIGSTOP)
        kill(has_own_group(job) ? -job->program : job->program, SIGCONT);
}

/* The first process of a pid namespace inherits every orphan, which stays a zombie until it is reaped. */
static void reap_orphans(const struct job *job)
{
    for (;;) {
        siginfo_t end = {0};
        if (waitid(P_ALL, 0, &end, WEXITED | WNOHANG | WNOWAIT) || !end.si_pid || end.si_pid == job->program)
            return;
        waitpid(end.si_pid, NULL, WNOHANG);
    }
}

void job_follow(struct job *job)
{
    if (getpid() == 1)
        reap_orphans(job);
    /* A program such as timeout moves to a group of its own, which takes it out of the foreground only under hotasm. */
    if (job->may_hand_over_terminal && has_own_group(job) && move_terminal(getpgrp(), job->program))
        kill(-job->program, SIGCONT);
    siginfo_t change = look_at_program(job, WSTOPPED);
    if (change.si_pid && change.si_code == CLD_STOPPED)
        stop_with_program(job, change.si_status);
}

/* Ctrl-C reached only the program's group, and would have ended the rest of the pipeline too. */
static void pass_ending_key_to_pipeline(const struct job *job)
{
    siginfo_t end = look_at_program(job, WEXITED | WNOWAIT);
    if (end.si_pid && end.si_code != CLD_EXITED && (end.si_status == SIGINT || end.si_status == SIGQUIT))
        kill(0, end.si_status);
}

void job_end(struct job *job)
{
    if (!job->program)
        return;
    if (move_terminal(job->program, getpgrp()) && job->is_in_pipeline && job->may_hand_over_terminal)
        pass_ending_key_to_pipeline(job);
    job->ended_program = job->program;
    job->program = 0;
    job->may_hand_over_terminal = false;
}

void job_close(struct job *job)
{
    witness_end(&job->witness);
}
