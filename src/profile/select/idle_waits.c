#include "profile/select/idle_waits.h"

#include "base/clock.h"
#include "base/text.h"
#include "profile/model/library_role.h"
#include "recording/line_table.h"

/* What some frame of a stack is. */
enum sign {
    SIGN_IS_KNOWN = 1 << 0,
    SIGN_OWN_CODE = 1 << 1,
    SIGN_RUNTIME = 1 << 2,
    SIGN_AWAITS_WORK = 1 << 3,
    SIGN_CONDITION = 1 << 4, /* It waits until another thread gives a signal, for work or for anything else. */
    SIGN_OBJECT_WAIT = 1 << 5,
    SIGN_HARNESS = 1 << 6,
};

/*
 * A thread is dormant if it slept through all but a tenth of its life, until about the end of its process. A thread in
 * a queue for a lock wakes before that. So many dormant threads in one process are a pool.
 */
enum { AWAKE_DIVISOR = 10, ENDING_DIVISOR = 50, SMALLEST_POOL = 3 };
#define SHORTEST_ENDING (50 * MILLISECOND)

/* What a thread's waits with a stack have been so far. Those without one are taken to be the same. */
enum { ALWAYS_IDLE = 1, ONCE_AT_WORK };

static unsigned signs_of_method(const struct code *code, const char *method, const char *file)
{
    static const struct {
        const char *glob;
        unsigned signs;
    } known[] = {
        {.glob = "os/signal.signal_recv", .signs = SIGN_AWAITS_WORK},
        {.glob = "JLI_Launch", .signs = SIGN_AWAITS_WORK},
        {.glob = "*ThreadPoolExecutor::getTask", .signs = SIGN_AWAITS_WORK},
        {.glob = "*ForkJoinPool::awaitWork", .signs = SIGN_AWAITS_WORK},
        {.glob = "java.lang.ref.ReferenceQueue::remove*", .signs = SIGN_AWAITS_WORK},
        {.glob = "*QueuedThreadPool$Runner::idleJobPoll", .signs = SIGN_AWAITS_WORK},
        {.glob = "*EventExecutor::takeTask", .signs = SIGN_AWAITS_WORK},
        {.glob = "kotlinx.coroutines.*Worker::park", .signs = SIGN_AWAITS_WORK},
        {.glob = "rayon_core::sleep::*", .signs = SIGN_AWAITS_WORK},
        {.glob = "tokio::runtime::*worker::Context*::park*", .signs = SIGN_AWAITS_WORK},
        {.glob = "node::*PlatformWorkerThread*", .signs = SIGN_AWAITS_WORK},
        {.glob = "node::*DelayedTaskScheduler*", .signs = SIGN_AWAITS_WORK},
        {.glob = "node::inspector::*StartIoThreadMain*", .signs = SIGN_AWAITS_WORK},
        {.glob = "org.openjdk.jmh.runner.*", .signs = SIGN_HARNESS},
        {.glob = "java.lang.Object::wait*", .signs = SIGN_OBJECT_WAIT},
        {.glob = "*pthread_cond_*wait*", .signs = SIGN_CONDITION},
        {.glob = "*sem_*wait*", .signs = SIGN_CONDITION},
        {.glob = "std::*Condvar*::wait*", .signs = SIGN_CONDITION},
        {.glob = "std::sync::mp?c::*recv*", .signs = SIGN_CONDITION},
    };
    unsigned signs = 0;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        signs |= text_matches(known[i].glob, method) ? known[i].signs : 0;
    return signs | (!(signs & SIGN_HARNESS) && method_is_programs_own(code, method, file) ? SIGN_OWN_CODE : 0);
}

static unsigned signs_of_site(struct idle_judge *judge, struct call_site site)
{
    const struct code *code = site.code;
    unsigned signs = (unsigned)map_get(&judge->site_signs, code->number, site.offset);
    if (signs)
        return signs;
    signs = SIGN_IS_KNOWN | signs_of_method(code, code->name, NULL);
    if (library_role_of(code) == LIBRARY_RUNTIME || code->flags & CODE_FROM_GO ||
        text_starts_with(code->origin, "libjli."))
        signs |= SIGN_RUNTIME;
    AUTO(line_table_free) struct line_table lines = {0};
    line_table_decode(code->lines, &lines);
    for (uint32_t at = line_table_frame_at(&lines, site.offset); at != NO_FRAME; at = lines.frames.items[at].caller) {
        const struct line_method *method = &lines.methods.items[lines.frames.items[at].method];
        signs |= signs_of_method(code, method->name, method->file);
    }
    map_set(&judge->site_signs, code->number, site.offset, signs);
    return signs;
}

static unsigned signs_of_path(struct idle_judge *judge, const struct call_path *path)
{
    unsigned signs = (unsigned)map_get(&judge->stack_signs, path->stack, 0);
    struct caller_walk walk = calls_walk(&judge->profile->calls, path);
    for (const struct call_site *site; !(signs & SIGN_IS_KNOWN) && (site = caller_walk_next(&walk));)
        signs |= signs_of_site(judge, *site) & ~(unsigned)SIGN_IS_KNOWN;
    map_set(&judge->stack_signs, path->stack, 0, signs | SIGN_IS_KNOWN);
    return signs | signs_of_site(judge, (struct call_site){.code = path->code, .offset = path->offset});
}

/* Under the thread id 0, the map counts the dormant threads of a process. */
static void find_dormant_threads(struct idle_judge *judge)
{
    judge->knows_dormant_threads = true;
    AUTO(map_free) struct map ends = {0};
    vector_each (thread, &judge->profile->threads.all)
        map_set(&ends, thread->pid, 0, MAX(map_get(&ends, thread->pid, 0), thread->end));
    vector_each (thread, &judge->profile->threads.all) {
        uint64_t life = thread->running + thread->runnable + thread->blocked;
        if (thread->tid == thread->pid || life - thread->longest_sleep > life / AWAKE_DIVISOR ||
            map_get(&ends, thread->pid, 0) - thread->longest_sleep_end > MAX(life / ENDING_DIVISOR, SHORTEST_ENDING))
            continue;
        map_set(&judge->dormant_threads, thread->pid, thread->tid, 1);
        map_set(&judge->dormant_threads, thread->pid, 0, map_get(&judge->dormant_threads, thread->pid, 0) + 1);
    }
}

static bool is_idle(struct idle_judge *judge, const struct call_path *path, uint32_t pid, uint32_t tid)
{
    if (!judge->knows_dormant_threads)
        find_dormant_threads(judge);
    bool is_in_pool =
        map_get(&judge->dormant_threads, pid, tid) && map_get(&judge->dormant_threads, pid, 0) >= SMALLEST_POOL;
    if (path->code->gap == GAP_NO_STACK)
        return is_in_pool || map_get(&judge->idle_so_far, pid, tid) == ALWAYS_IDLE;
    unsigned signs = signs_of_path(judge, path);
    if (signs & SIGN_AWAITS_WORK)
        return true;
    /* A runtime has dormant threads of its own, so there they are no sign of a pool. */
    if (signs & SIGN_RUNTIME)
        return !(signs & SIGN_OWN_CODE) && (path->end == STACK_END_WHOLE || is_in_pool);
    return is_in_pool && signs & SIGN_CONDITION;
}

bool idle_judge_is_idle(struct idle_judge *judge, const struct call_path *path, uint32_t pid, uint32_t tid)
{
    bool verdict = is_idle(judge, path, pid, tid);
    if (path->code->gap != GAP_NO_STACK && map_get(&judge->idle_so_far, pid, tid) != ONCE_AT_WORK)
        map_set(&judge->idle_so_far, pid, tid, verdict ? ALWAYS_IDLE : ONCE_AT_WORK);
    return verdict;
}

bool idle_judge_is_in_object_wait(struct idle_judge *judge, const struct call_path *path)
{
    return signs_of_path(judge, path) & SIGN_OBJECT_WAIT;
}

void idle_judge_free(struct idle_judge *judge)
{
    map_free(&judge->site_signs);
    map_free(&judge->stack_signs);
    map_free(&judge->dormant_threads);
    map_free(&judge->idle_so_far);
}
