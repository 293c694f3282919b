#include "collect/os/signals.h"

#include "base/clock.h"
#include "base/file.h"
#include "collect/os/host.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <unistd.h>

/* No signal tells that the program has changed its process group. */
#define GROUP_CHECK_INTERVAL (20 * MILLISECOND)

/* FreeBSD's real-time signals end at 126, which is above its NSIG. */
enum { SIGNAL_LIMIT = 128, RELAY_STACK_SIZE = 256 << 10 };

static struct {
    bool is_caught;
    struct sigaction action;
} inherited[SIGNAL_LIMIT];
static sigset_t inherited_mask;
static bool is_active, has_relay, is_attached;
static int wakeup[2] = {-1, -1};
static atomic_int interruption;
static atomic_uint interruption_count;

/* The handler runs only while the relay waits, and leaves its signals here. */
static struct caught_signal caught[SIGNAL_LIMIT];
static atomic_size_t caught_count;

static pthread_t relay;
static atomic_bool relay_must_end, is_relaying;
static pthread_cond_t relay_has_begun = PTHREAD_COND_INITIALIZER;
static pthread_mutex_t job_lock = PTHREAD_MUTEX_INITIALIZER;
static struct job job;

static bool was_ignored(int number)
{
    return inherited[number].action.sa_handler == SIG_IGN;
}

static bool is_stop_signal(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static bool asks_to_end(const struct caught_signal *signal)
{
    int number = signal->number;
    /* nohup and a script's "&" shield a command from the terminal. */
    if (was_ignored(number) && (number == SIGHUP || !signal->is_from_process))
        return false;
    if (number == SIGINT || number == SIGTERM || number == SIGHUP)
        return true;
    /* An attach has no program to pass these on to. */
    return is_attached && (number == SIGALRM || number == SIGABRT || number == SIGXCPU || number == SIGQUIT);
}

static void note_interruption(const struct caught_signal *signal)
{
    if (!asks_to_end(signal))
        return;
    interruption = signal->number;
    interruption_count++;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    struct caught_signal signal = {.number = number,
                                   .is_from_process = host_signal_is_from_process(info),
                                   .has_value = info->si_code == SI_QUEUE,
                                   .sender = info->si_pid,
                                   .value = info->si_value};
    /* Our own SIGPIPE or abort is none of the program's business. */
    if (signal.is_from_process && signal.sender == getpid())
        return;
    /* Only the relay can find out whether a sender is one of the program's processes. */
    if (!signal.is_from_process || (!is_relaying && !(job.ended_program && signal.sender == job.ended_program)))
        note_interruption(&signal);
    if (caught_count < COUNT_OF(caught))
        caught[caught_count++] = signal;
}

/* Returns whether the program's process group needs watching. */
static bool act_on_caught_signals(void)
{
    pthread_mutex_lock(&job_lock);
    for (size_t i = 0; i < caught_count; i++) {
        /* A script that ends its helpers by "kill 0" has not been interrupted. */
        if (caught[i].is_from_process && !job_has_sent(&job, &caught[i]))
            note_interruption(&caught[i]);
        if (job.program)
            job_pass_on(&job, &caught[i]);
        else if (is_stop_signal(caught[i].number) && !was_ignored(caught[i].number))
            job_stop(&job, caught[i].number);
    }
    if (caught_count)
        (void)!write(wakeup[1], "", 1);
    caught_count = 0;
    if (job.program)
        job_follow(&job);
    bool watches_group = job.may_hand_over_terminal;
    pthread_mutex_unlock(&job_lock);
    return watches_group;
}

static void *run_relay(void *program)
{
    pthread_mutex_lock(&job_lock);
    job_begin(&job, *(pid_t *)program);
    is_relaying = true;
    pthread_cond_signal(&relay_has_begun);
    pthread_mutex_unlock(&job_lock);
    sigset_t none;
    sigemptyset(&none);
    for (;;) {
        bool watches_group = act_on_caught_signals();
        if (relay_must_end)
            break;
        pselect(0, NULL, NULL, NULL, watches_group ? &(struct timespec){.tv_nsec = GROUP_CHECK_INTERVAL} : NULL, &none);
    }
    job_close(&job);
    is_relaying = false;
    return NULL;
}

int signals_take_over(void)
{
    int failure = file_pipe(wakeup, O_NONBLOCK);
    if (failure)
        return failure;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    sigfillset(&action.sa_mask);
    /* A fault of our own still ends hotasm, because the kernel does not let one be blocked. */
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, &inherited_mask);
    for (int number = 1; number < SIGNAL_LIMIT; number++)
        inherited[number].is_caught = sigaction(number, &action, &inherited[number].action) == 0;
    is_active = true;
    return 0;
}

int signals_forward_to(pid_t program)
{
    is_attached = !program;
    relay_must_end = false;
    caught_count = 0;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, RELAY_STACK_SIZE);
    int failure = pthread_create(&relay, &attributes, run_relay, &program);
    pthread_attr_destroy(&attributes);
    has_relay = !failure;
    pthread_mutex_lock(&job_lock);
    while (has_relay && !is_relaying)
        pthread_cond_wait(&relay_has_begun, &job_lock);
    pthread_mutex_unlock(&job_lock);
    return failure;
}

void signals_forget_program(void)
{
    pthread_mutex_lock(&job_lock);
    job_end(&job);
    pthread_mutex_unlock(&job_lock);
}

void signals_set_stop_listener(stop_listener *listener)
{
    job.on_stop = listener;
}

int signals_wakeup_fd(void)
{
    return wakeup[0];
}

void signals_clear_wakeup(void)
{
    char bytes[64];
    (void)!read(wakeup[0], bytes, sizeof bytes);
}

int signals_interruption(void)
{
    return interruption;
}

unsigned signals_interruption_count(void)
{
    return interruption_count;
}

void signals_restore_in_child(void)
{
    if (!is_active)
        return;
    for (int number = 1; number < SIGNAL_LIMIT; number++)
        if (inherited[number].is_caught)
            sigaction(number, &inherited[number].action, NULL);
    pthread_sigmask(SIG_SETMASK, &inherited_mask, NULL);
}

void signals_restore(void)
{
    if (!is_active)
        return;
    if (has_relay) {
        relay_must_end = true;
        pthread_kill(relay, SIGCHLD);
        pthread_join(relay, NULL);
        has_relay = false;
    }
    /* Our handler takes what is still pending, such as a SIGPIPE from a write that has failed already. */
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    signals_restore_in_child();
    file_close(&wakeup[0]);
    file_close(&wakeup[1]);
    is_active = false;
}

void signals_end_by(int number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    host_forbid_core_dump();
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    kill(getpid(), number);
}
