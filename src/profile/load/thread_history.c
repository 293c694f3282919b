#include "profile/load/thread_history.h"

#include "base/text.h"

struct change {
    uint64_t time;
    size_t order;
    const struct fork_record *fork;
    const struct thread_name_record *name;
};

static int by_time(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    ORDER_BY(a->time, b->time);
    ORDER_BY(a->order, b->order);
    return 0;
}

static int by_tid(const void *left, const void *right)
{
    const struct thread_names *a = left, *b = right;
    ORDER_BY(a->tid, b->tid);
    ORDER_BY(a->order, b->order);
    return 0;
}

void thread_history_build(thread_history *history, const struct loaded_recording *recording)
{
    AUTO(vector_free) VECTOR(struct change) changes = {0};
    vector_each (fork, &recording->forks)
        vector_push(&changes, {.time = fork->time, .order = changes.count, .fork = fork});
    vector_each (name, &recording->thread_names)
        vector_push(&changes, {.time = name->time, .order = changes.count, .name = name});
    vector_sort(&changes, by_time);

    AUTO(map_free) struct map latest = {0};
    vector_each (change, &changes) {
        uint64_t tid = change->fork ? change->fork->tid : change->name->tid;
        uint64_t before = map_get(&latest, change->fork ? change->fork->parent_tid : tid, 0);
        struct thread_names names = before ? history->items[before - 1] : (struct thread_names){0};
        if (change->fork)
            names.runtime = NULL;
        else if (change->name->from_runtime)
            names.runtime = change->name->name;
        else
            names.system = change->name->name;
        vector_push(history, {.tid = tid,
                              .time = change->time,
                              .system = names.system,
                              .runtime = names.runtime,
                              .order = history->count});
        map_set(&latest, tid, 0, history->count);
    }
    vector_sort(history, by_tid);
}

const struct thread_names *thread_history_at(const thread_history *history, uint64_t tid, uint64_t time)
{
    static const struct thread_names nameless;
    size_t begun = vector_partition(history, names, names->tid < tid || (names->tid == tid && names->time <= time));
    return begun && history->items[begun - 1].tid == tid ? &history->items[begun - 1] : &nameless;
}

bool thread_names_match(const struct thread_names *names, uint64_t tid, const char *glob)
{
    char *end;
    return !glob || (names->system && text_matches(glob, names->system)) ||
           (names->runtime && text_matches(glob, names->runtime)) || (strtoull(glob, &end, 10) == tid && !*end);
}
