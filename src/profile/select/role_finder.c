#include "profile/select/role_finder.h"

static int by_process_and_end(const void *left, const void *right)
{
    const struct activity_record *a = left, *b = right;
    ORDER_BY(a->pid, b->pid);
    ORDER_BY(a->end, b->end);
    return 0;
}

static bool is_in_pause(struct role_finder *finder, const struct sample *sample)
{
    if (!finder->has_pauses) {
        finder->has_pauses = true;
        vector_each (activity, &finder->recording->activities)
            if (activity->kind == ACTIVITY_GC_PAUSE)
                vector_push(&finder->pauses, *activity);
        vector_sort(&finder->pauses, by_process_and_end);
    }
    size_t ended = vector_partition(
        &finder->pauses, pause, pause->pid < sample->pid || (pause->pid == sample->pid && pause->end < sample->time));
    const struct activity_record *next = ended < finder->pauses.count ? &finder->pauses.items[ended] : NULL;
    return next && next->pid == sample->pid && next->end - sample->time <= next->duration;
}

enum thread_role role_finder_find(struct role_finder *finder, const struct sample *sample, const struct code *code)
{
    if (code->kind != KIND_NATIVE && code->kind != KIND_KERNEL)
        return THREAD_OF_PROGRAM;
    const struct thread_names *names = thread_history_at(finder->threads, sample->tid, sample->time);
    if (names != finder->last_names) {
        finder->last_names = names;
        finder->last_role = thread_role_of(thread_names_best(names));
    }
    return finder->last_role == THREAD_OF_VM && is_in_pause(finder, sample) ? THREAD_OF_COLLECTOR : finder->last_role;
}

void role_finder_free(struct role_finder *finder)
{
    vector_free(&finder->pauses);
}
