#include "collect/program/target.h"

#include "base/clock.h"
#include "collect/os/signals.h"

enum { OPEN_ATTEMPTS = 5 };

struct error *target_hold(struct target *target, const struct launch_plan *plan)
{
    *target = (struct target){0};
    TRY(launch_hold(&target->launch, plan));
    target->pid = target->launch.pid;
    return NULL;
}

struct error *target_attach(struct target *target, pid_t pid)
{
    struct process_status status;
    TRY(process_check(pid, &status));
    int failure = signals_take_over();
    failure = failure ? failure : signals_forward_to(0);
    if (failure) {
        signals_restore();
        return error_system(failure, "cannot start the thread that handles signals");
    }
    launch_raise_file_limit();
    *target = (struct target){.pid = pid, .is_attached = true, .status = status, .birth = process_birth(pid)};
    return NULL;
}

void target_hand_over(struct target *target, bool keeps_standard_output)
{
    if (target->is_attached)
        return;
    inheritance_close_descriptors(keeps_standard_output);
    launch_leave_folder(&target->launch);
}

struct error *target_release(struct target *target)
{
    return target->is_attached ? NULL : launch_release(&target->launch);
}

bool target_has_ended(struct target *target)
{
    if (!target->is_attached)
        return launch_has_ended(&target->launch);
    struct process_status now;
    target->status.has_ended = target->status.has_ended || !process_read_status(target->pid, &now) || now.has_ended ||
                               process_birth(target->pid) != target->birth;
    return target->status.has_ended;
}

void target_watch_tree(struct target *target, struct process_tree_options options)
{
    options.root = target->pid;
    options.is_attached = target->is_attached;
    process_tree_begin(&target->tree, options);
}

void target_look(struct target *target)
{
    if (target->launch.has_ended) {
        uint64_t user = time_from_timeval(target->launch.usage.ru_utime),
                 kernel = time_from_timeval(target->launch.usage.ru_stime);
        process_tree_note_end(&target->tree, (struct cpu_usage){.total = user + kernel, .kernel = kernel});
    }
    process_tree_look(&target->tree);
}

struct end_record target_ending(const struct target *target)
{
    const struct launch *launch = &target->launch;
    struct end_record end = {.kind = ENDING_DURATION, .was_interrupted = signals_interruption() != 0};
    if (target->is_attached && target->status.has_ended)
        end.kind = ENDING_PROCESS_GONE;
    else if (target->is_attached && end.was_interrupted)
        end.kind = ENDING_DETACH;
    else if (launch->has_ended) {
        end.kind = launch->fatal_signal ? ENDING_SIGNAL : ENDING_EXIT;
        end.status = (uint64_t)(launch->fatal_signal ? launch->fatal_signal : launch->exit_status);
    }
    return end;
}

bool target_is_over(struct target *target)
{
    return target_has_ended(target) || (target->is_attached && signals_interruption());
}

static bool has_new_thread(const thread_list *before, const thread_list *after)
{
    vector_each (thread, after) {
        size_t at = vector_partition(before, known, *known < *thread);
        if (at == before->count || before->items[at] != *thread)
            return true;
    }
    return false;
}

struct error *target_open_on_threads(const struct target *target,
                                     struct error *(*open)(void *context, const thread_list *threads),
                                     void (*close)(void *context), void *context, bool *may_have_missed)
{
    AUTO(vector_free) thread_list before = {0};
    AUTO(vector_free) thread_list after = {0};
    *may_have_missed = false;
    if (!target->is_attached) {
        vector_push(&before, target->pid);
        return open(context, &before);
    }
    for (int attempt = 1;; attempt++) {
        process_list_threads(target->pid, &before);
        TRY(open(context, &before));
        process_list_threads(target->pid, &after);
        *may_have_missed = has_new_thread(&before, &after);
        if (!*may_have_missed || attempt == OPEN_ATTEMPTS)
            return NULL;
        close(context);
    }
}

void target_await_end(struct target *target)
{
    launch_await_end(&target->launch);
}

int target_close(struct target *target)
{
    if (target->is_attached)
        signals_restore();
    launch_close(&target->launch);
    process_tree_free(&target->tree);
    return target->launch.exit_status;
}
