#include "collect/sample/timer/timer_loading.h"

#include "formats/timer_layout.h"

/* macOS removes the first variable for its own programs, /bin/sh among them, and for hardened ones. */
struct error *timer_plan_loading(struct launch_plan *plan, const char *agent)
{
    launch_plan_prepend(plan, "DYLD_INSERT_LIBRARIES", agent);
    launch_plan_set(plan, TIMER_LIBRARY_VARIABLE, agent);
    return NULL;
}

/* Nothing tells beforehand whether macOS will insert the library. timer_why_no_agent explains it afterwards. */
void timer_check_command(const struct launch_plan *plan, struct timer_problems *problems)
{
}

/* macOS has no namespaces. */
uint64_t timer_mount_namespace(void)
{
    return 0;
}

pid_t timer_find_process(uint64_t inner_pid, uint64_t pid_namespace, uid_t user)
{
    return 0;
}

const char *timer_other_sampler(void)
{
    return "use --sampler dtrace";
}

const char *timer_why_no_agent(void)
{
    return "No process loaded the sampler. macOS inserts no library into its own programs, into hardened ones, or into "
           "what those start, as /bin/sh does; only a JVM gets it there. Name the program itself, in a build without "
           "the hardened runtime, or use --sampler dtrace.";
}
