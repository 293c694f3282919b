/* Starts dtrace with the least privilege that will do, and explains each way in which it refuses. */
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "collect/os/signals.h"
#include "collect/sample/dtrace/dtrace_program.h"
#include "collect/sample/dtrace/dtrace_run.h"
#include "collect/sample/dtrace/dtrace_system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#define START_LIMIT (60 * SECOND)
#define TICK (50 * MILLISECOND)
#define PROMPT "hotasm runs dtrace, and nothing else, as root. Password for %p: "

struct attempt {
    struct dtrace_settings settings;
    char *dtrace, *sudo; /* `sudo` is NULL for an attempt without it. */
};

static char *const *make_command(void *context, pid_t supervisor)
{
    const struct attempt *attempt = context;
    char *words[] = {attempt->sudo,
                     "-n",
                     attempt->dtrace,
                     "-n",
                     dtrace_program_script(attempt->settings.rate, supervisor, attempt->settings.with_stacks),
                     string_format("%d", attempt->settings.pid),
                     NULL};
    return (char *const *)memory_copy(words, sizeof words) + (attempt->sudo ? 0 : 2);
}

static struct error *explain_privilege(const struct attempt *attempt, const char *words)
{
    const char *advice = !geteuid() || attempt->sudo
                             ? "it was root already, so a container, a jail or the kernel's lockdown forbids DTrace"
                         : attempt->settings.without_sudo ? "leave out --no-sudo, or run hotasm as root"
                                                          : "install sudo, or run hotasm as root";
    return error_new("dtrace lacks the privilege to sample (\"%s\"); %s", words, advice);
}

static struct error *explain_refusal(struct dtrace_run *run, const struct attempt *attempt, bool printed_usage)
{
    AUTO_FREE char *ending = dtrace_run_end(run);
    char *const *said = run->last_messages;
    if (printed_usage || said[DTRACE_SAYS_SYSTEMTAP_USAGE])
        return dtrace_program_is_wrong(attempt->dtrace);
    if (said[DTRACE_SAYS_PASSWORD_NEEDED])
        return error_new("sudo wants a password for dtrace, which hotasm asks for only in the foreground of a "
                         "terminal; run \"sudo -v\" first, or allow %s in sudoers with NOPASSWD",
                         attempt->dtrace);
    if (said[DTRACE_SAYS_NO_PRIVILEGE])
        return explain_privilege(attempt, said[DTRACE_SAYS_NO_PRIVILEGE]);
    if (said[DTRACE_SAYS_RESTRICTED])
        return error_new("the program is a restricted binary, which System Integrity Protection keeps DTrace out of; "
                         "profile " DTRACE_UNRESTRICTED_COPY);
    if (said[DTRACE_SAYS_SIP_REFUSES])
        return error_new("System Integrity Protection keeps dtrace from sampling; leave out --sampler, or run "
                         "\"csrutil enable --without dtrace\" in macOS Recovery");
    if (said[DTRACE_SAYS_NO_DRIVER])
        return error_new("the kernel has no DTrace driver; %s", dtrace_system_describe().how_to_get);
    if (said[DTRACE_SAYS_NO_PROBE])
        return error_new("dtrace cannot sample at %" PRIu64 " Hz (\"%s\"): the rate is too high, or it has no profile "
                         "provider; lower -F",
                         attempt->settings.rate, said[DTRACE_SAYS_NO_PROBE]);
    if (said[DTRACE_SAYS_ABORT])
        return error_new("dtrace aborted as it started (\"%s\"); try again", said[DTRACE_SAYS_ABORT]);
    return error_new("%s ended before it began to sample: %s; check that \"sudo %s -l\" lists probes",
                     attempt->sudo ? "sudo dtrace" : "dtrace", ending, attempt->dtrace);
}

static struct error *explain_silence(const struct attempt *attempt)
{
    const char *obstacle = dtrace_system_describe().obstacle;
    struct error *error = error_new("dtrace did not begin to sample in %s", text_duration(START_LIMIT).text);
    return obstacle ? error_advice(error, "%s", obstacle)
                    : error_advice(error, "check that \"sudo %s -l\" lists probes", attempt->dtrace);
}

static struct error *try_once(struct dtrace_run *run, struct attempt *attempt)
{
    dtrace_run_free(run);
    run->started = clock_now();
    TRY(dtrace_supervisor_start(&run->supervisor, make_command, attempt));
    bool printed_usage = false;
    while (!dtrace_run_has_ended(run)) {
        if (signals_interruption())
            return error_new("interrupted while dtrace was starting");
        if (clock_now() - run->started > START_LIMIT)
            return explain_silence(attempt);
        dtrace_run_read(run, TICK);
        /* SystemTap's script writes its usage to standard output. */
        printed_usage |= dtrace_message_parse(buffer_text(&run->output.bytes)).kind == DTRACE_SAYS_SYSTEMTAP_USAGE;
        while (dtrace_run_next_line(run, &run->ready))
            if (run->ready.kind == DTRACE_READY)
                return NULL;
    }
    return explain_refusal(run, attempt, printed_usage);
}

/* sudo prompts on the terminal itself, so the user sees it wherever our output goes. */
static bool ask_for_password(const char *sudo)
{
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    pid_t pid = terminal >= 0 && tcgetpgrp(terminal) == getpgrp() ? fork() : -1;
    if (pid == 0) {
        signals_restore_in_child();
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
            dup2(terminal, fd);
        execl(sudo, sudo, "-v", "-p", PROMPT, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    int status = -1;
    while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

struct error *dtrace_run_start(struct dtrace_run *run, struct dtrace_settings settings)
{
    AUTO_FREE char *dtrace = NULL;
    TRY(dtrace_program_find(&dtrace));
    AUTO_FREE char *sudo = geteuid() && !settings.without_sudo ? path_find_program("sudo") : NULL;
    struct error *refusal = try_once(run, &(struct attempt){.settings = settings, .dtrace = dtrace});
    /* FreeBSD's dtrace loads its driver by itself, but only as root. */
    if (refusal && sudo && (run->counts[DTRACE_SAYS_NO_PRIVILEGE] || run->counts[DTRACE_SAYS_NO_DRIVER])) {
        error_free(refusal);
        refusal = try_once(run, &(struct attempt){.settings = settings, .dtrace = dtrace, .sudo = sudo});
    }
    if (refusal && sudo && run->counts[DTRACE_SAYS_PASSWORD_NEEDED] && ask_for_password(sudo)) {
        error_free(refusal);
        refusal = try_once(run, &(struct attempt){.settings = settings, .dtrace = dtrace, .sudo = sudo});
    }
    return refusal;
}
