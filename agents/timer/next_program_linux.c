#include "timer/next_program.h"

#include "formats/preload_layout.h"
#include "timer/environment.h"
#include "timer/kernel.h"
#include "timer/preload.h"
#include "timer/private_files.h"
#include "timer/ring.h"

#include <linux/limits.h>

enum { STATUS_SIZE = 256 };

struct inquiry {
    const struct next_program *program;
    struct preload_verdict verdict;
};

static long call(long number, long first, long second, long third, long fourth)
{
    return kernel_call(number, first, second, third, fourth, 0, 0);
}

/* The caller's stack may be small, so the path takes no more of it than it needs. */
__attribute__((noinline)) static void judge_in_folder(struct inquiry *inquiry, const char *folder, size_t length)
{
    char *path = __builtin_alloca(length + strlen(inquiry->program->path) + 2);
    memcpy(path, folder, length);
    stpcpy(stpcpy(path + length, length ? "/" : ""), inquiry->program->path);
    preload_judge(call, path, &inquiry->verdict);
}

static void judge(void *pointer)
{
    struct inquiry *inquiry = pointer;
    const char *name = inquiry->program->path;
    if (!inquiry->program->searches_path || preload_base_name(name) != name || strlen(name) > NAME_MAX) {
        preload_judge(call, name, &inquiry->verdict);
        return;
    }
    const char *folder = environment_get(environment_current(), "PATH");
    inquiry->verdict.is_missing = true;
    for (folder = folder ? folder : "/bin:/usr/bin"; inquiry->verdict.is_missing; folder++) {
        size_t length = 0;
        while (folder[length] && folder[length] != ':')
            length++;
        if (length < PATH_MAX)
            judge_in_folder(inquiry, folder, length);
        folder += length;
        if (!*folder)
            break;
    }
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
    bool is_in_reach =
        collector == COLLECTOR_LISTENS && KERNEL(faccessat, AT_FDCWD, environment_agent_path(), R_OK) == 0;
    return is_in_reach ? TIMER_NO_PROBLEM : TIMER_OUT_OF_REACH;
}

bool next_program_takes_agent(const struct next_program *program)
{
    preload_start();
    /* With this variable the loader only lists the libraries, and would list ours. */
    if (!preload_follows() || !program->path || environment_get(program->variables, "LD_TRACE_LOADED_OBJECTS"))
        return false;
    struct inquiry inquiry = {.program = program};
    private_files_run(judge_with_tracer, &inquiry);
    enum collector_state collector = inquiry.verdict.is_missing ? COLLECTOR_GONE : ring_find_collector();
    if (collector == COLLECTOR_GONE)
        return false;
    enum timer_problem problem =
        inquiry.verdict.problem ? inquiry.verdict.problem : problem_of_surroundings(program, collector);
    const char *name = program->name ? program->name : program->path;
    if (problem)
        ring_report_problem_of(problem, *inquiry.verdict.interpreter ? inquiry.verdict.interpreter : name);
    return !problem;
}

void next_program_started_without_agent(const struct next_program *program)
{
    struct inquiry inquiry = {.program = program};
    if (!preload_follows() || !program->may_change_folder || *program->path == '/')
        return;
    private_files_run(judge, &inquiry);
    if (inquiry.verdict.is_missing)
        ring_report_problem_of(TIMER_RELATIVE_PATH, program->path);
}
