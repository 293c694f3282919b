/* Decides whether the agent goes into a program that this process is about to start. It is safe after a vfork. */
#include "preload/next_program.h"
#include "timer/kernel.h"
#include "timer/preload.h"
#include "timer/private_files.h"
#include "timer/ring.h"

enum { STATUS_SIZE = 256 };

struct inquiry {
    const struct next_program *program;
    struct preload_verdict verdict;
};

static void judge(void *pointer)
{
    struct inquiry *inquiry = pointer;
    next_program_examine(inquiry->program, preload_judge, &inquiry->verdict);
}

/* A tracer would see each of our signals. The line that names it is among the first few. */
__attribute__((noinline)) static bool is_traced(void)
{
    static const char label[] = "\nTracerPid:\t";
    char status[STATUS_SIZE] = {0};
    long fd = KERNEL(openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    KERNEL(read, fd, status, sizeof status - 1);
    KERNEL(close, fd);
    for (const char *at = status; *at; at++)
        if (*at == '\n' && strncmp(at, label, sizeof label - 1) == 0)
            return at[sizeof label - 1] != '0';
    return false;
}

static void judge_with_tracer(void *pointer)
{
    struct inquiry *inquiry = pointer;
    judge(inquiry);
    if (!inquiry->verdict.is_missing && !inquiry->verdict.problem && is_traced())
        inquiry->verdict.problem = TIMER_TRACED;
}

static enum timer_problem problem_of_surroundings(const struct next_program *program, enum collector_state collector)
{
    if (!environment_get(program->variables, TIMER_VARIABLE))
        return TIMER_VARIABLE_REMOVED;
    if (preload_is_for_other_hotasm(program->variables))
        return TIMER_OTHER_HOTASM;
    bool is_in_reach = collector == COLLECTOR_LISTENS && KERNEL(faccessat, AT_FDCWD, preload_agent_path(), R_OK) == 0;
    return is_in_reach ? TIMER_NO_PROBLEM : TIMER_OUT_OF_REACH;
}

/* If the agent may not be preloaded, this reports why, where that is worth knowing. */
static bool takes_agent(const struct next_program *program)
{
    if (!preload_follows() || !program->path || next_program_only_lists_libraries(program))
        return false;
    struct inquiry inquiry = {.program = program};
    private_files_run(judge_with_tracer, &inquiry);
    if (inquiry.verdict.is_missing || inquiry.verdict.refuses_libraries)
        return false;
    enum collector_state collector = ring_find_collector();
    if (collector == COLLECTOR_GONE)
        return false;
    enum timer_problem problem =
        inquiry.verdict.problem ? inquiry.verdict.problem : problem_of_surroundings(program, collector);
    const char *name = program->name ? program->name : program->path;
    if (problem)
        ring_report_problem_of(problem, preload_subject(&inquiry.verdict, name));
    return !problem;
}

/* Reports a program that takes_agent could not find, and that did start. */
static void check_started_without_agent(const struct next_program *program)
{
    struct inquiry inquiry = {.program = program};
    if (!preload_follows() || !program->may_change_folder || *program->path == '/')
        return;
    private_files_run(judge, &inquiry);
    if (inquiry.verdict.is_missing)
        ring_report_problem_of(TIMER_RELATIVE_PATH, program->path);
}

static long start(const struct next_program *program)
{
    size_t length;
    struct environment_change change = {.agent_name = PRELOAD_AGENT_NAME,
                                        .library = takes_agent(program) ? preload_agent_path() : NULL,
                                        .goes_first = true,
                                        .avoids_system_calls = preload_has_withdrawn()};
    bool must_go = *preload_agent_path() && environment_find_agent(program->variables, PRELOAD_AGENT_NAME, &length) &&
                   !preload_is_for_other_hotasm(program->variables);
    long result = next_program_start(program, change.library || must_go ? &change : NULL);
    if (program->kind == START_BY_SPAWN && result == 0 && !change.library)
        check_started_without_agent(program);
    return result;
}

long agent_start_program(const struct next_program *program)
{
    preload_start();
    if (program->kind != START_BY_EXEC)
        return start(program);
    /* Linux discards a timer's pending signal in an exec. A sandbox that did not would end the new program with it. */
    struct thread *thread = preload_own_thread();
    bool had_timer = thread && threads_stop_timer(thread);
    preload_unblock_signal();
    long result = start(program);
    if (had_timer)
        threads_start_timer(thread);
    return result;
}
