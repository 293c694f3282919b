#include "collect/sample/timer/timer_loading.h"

#include "base/file.h"
#include "collect/os/process.h"
#include "formats/preload_layout.h"

#include <dirent.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static long call(long number, long first, long second, long third, long fourth)
{
    long result = syscall(number, first, second, third, fourth);
    return result < 0 ? -errno : result;
}

/*
 * A program inherits our seccomp filter, which cannot be read. So a child tries those of the agent's calls that
 * programs seldom make, with arguments that make each fail.
 */
static bool seccomp_kills_agent(bool takes_stacks)
{
    static const long rare_calls[] = {SYS_timer_create, SYS_timer_settime, SYS_timer_delete, SYS_sigaltstack,
                                      SYS_close_range,  SYS_mknodat,       SYS_getxattr,     SYS_tgkill};
    int ends[2];
    if (prctl(PR_GET_SECCOMP) != SECCOMP_MODE_FILTER || file_pipe(ends, 0))
        return false;
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        signal(SIGSYS, SIG_DFL);
        for (size_t i = 0; i < COUNT_OF(rare_calls); i++)
            syscall(rare_calls[i], -1L, 0L, 0L, 0L);
        if (takes_stacks) {
            syscall(SYS_process_vm_readv, -1L, 0L, 0L, 0L, 0L, 0L);
            syscall(SYS_mincore, -1L, 0L, 0L);
        }
        _exit(file_write_all(ends[1], "", 1));
    }
    file_close(&ends[1]);
    AUTO(buffer_free) struct buffer reply = {0};
    file_read_some(ends[0], 1, &reply);
    file_close(&ends[0]);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return child > 0 && !reply.size;
}

static struct preload_verdict judge_command(const struct launch_plan *plan)
{
    struct preload_verdict verdict;
    AUTO_FREE char *path = path_find_program(plan->arguments.items[0]);
    preload_judge(call, path ? path : "", (char *const *)plan->arguments.items, &verdict);
    if (!verdict.problem && seccomp_kills_agent(plan->wants_stacks))
        verdict.problem = TIMER_INHERITED_SECCOMP;
    return verdict;
}

struct error *timer_plan_loading(struct launch_plan *plan, const char *agent)
{
    struct preload_verdict verdict = judge_command(plan);
    if (verdict.problem || verdict.refuses_libraries)
        return NULL;
    /* The agent takes one separator out with itself, so a list that was empty is so again. */
    const char *others = launch_plan_get(plan, PRELOAD_VARIABLE);
    launch_plan_set(plan, PRELOAD_VARIABLE, others ? arena_format(&plan->arena, "%s:%s", agent, others) : agent);
    launch_plan_prepend(plan, PRELOAD_ASAN_VARIABLE, PRELOAD_ASAN_OPTION);
    return NULL;
}

void timer_check_command(const struct launch_plan *plan, struct timer_problems *problems)
{
    if (launch_plan_get(plan, PRELOAD_VARIABLE) && strstr(launch_plan_get(plan, PRELOAD_VARIABLE), PRELOAD_AGENT_NAME))
        return;
    struct preload_verdict verdict = judge_command(plan);
    AUTO_FREE char *name = string_format("\"%s\"", path_base(preload_subject(&verdict, plan->arguments.items[0])));
    timer_problems_add(problems, verdict.problem, name);
}

uint64_t timer_mount_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/mnt", &status) ? 0 : status.st_ino;
}

static bool is_in_namespace(const struct process_status *process, uint64_t pid_namespace)
{
    AUTO_FREE char *path = string_format("/proc/%d/ns/pid", process->pid);
    struct stat status;
    /* The kernel hides the namespace of a process that we may not trace, so then its pids and its user have to do. */
    if (stat(path, &status))
        return errno == EACCES && process->pid != process->inner_pid;
    return status.st_ino == pid_namespace;
}

pid_t timer_find_process(uint64_t inner_pid, uint64_t pid_namespace, uid_t user)
{
    DIR *processes = opendir("/proc");
    pid_t found = 0;
    for (const struct dirent *entry; processes && !found && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct process_status status;
        if (pid && process_read_status(pid, &status) && (uint64_t)status.inner_pid == inner_pid &&
            (status.file_user == user || user == geteuid()) && is_in_namespace(&status, pid_namespace))
            found = pid;
    }
    if (processes)
        closedir(processes);
    return found;
}

const char *timer_other_sampler(void)
{
    return "use perf events";
}

const char *timer_why_no_agent(void)
{
    return NULL;
}
