/* The hooks by which we hear of seccomp filters, and of programs that are started through `syscall`. */
#include "common/collector.h"
#include "hook/sandbox.h"
#include "hook/settings.h"
#include "preload/exec_hooks.h"
#include "preload/next_program.h"
#include "preload/symbols.h"
#include "preload/system_call.h"

AGENT_HOOK library_syscall hook_syscall __asm__("syscall");
AGENT_HOOK library_call hook_prctl __asm__("prctl");

/* This is the last moment at which a notice can be left. */
__attribute__((noinline)) static void withdraw(void)
{
    struct settings settings;
    int program_errno = errno;
    if (settings_read(environment_current(), &settings))
        collector_leave_notice(settings.inbox, NOTICE_SANDBOXED);
    sandbox_withdraw_hook();
    errno = program_errno;
}

static long call_execve(const struct next_program *program, char *const *variables)
{
    return NEXT_SYSCALL(SYS_execve, (long)program->path, (long)program->arguments, (long)variables, 0, 0, 0);
}

__attribute__((noinline)) static long exec(const char *path, char *const *arguments, char *const *variables)
{
    return agent_start_program(
        &(struct next_program){.path = path, .arguments = arguments, .variables = variables, .call = call_execve});
}

/* This must end in a jump, since the call may be one that returns twice, or on another stack. */
long hook_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_execve)
        return exec((const char *)a, (char *const *)b, (char *const *)c);
    if (number == SYS_execveat)
        return exec_hooks_exec_at((int)a, (const char *)b, (char *const *)c, (char *const *)d, (int)e);
    if (sandbox_would_forbid_hook(number, a, b, c))
        withdraw();
    BY_JUMP return NEXT_SYSCALL(number, a, b, c, d, e, f);
}

long hook_prctl(long a, long b, long c, long d, long e)
{
    if (sandbox_would_forbid_hook(SYS_prctl, a, b, c))
        withdraw();
    return ((library_call *)NEXT_NAMED("prctl"))(a, b, c, d, e);
}
