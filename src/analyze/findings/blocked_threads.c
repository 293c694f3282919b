#include "analyze/findings/blocked_threads.h"

#include "analyze/code/function_purposes.h"
#include "analyze/stacks/waits.h"
#include "base/clock.h"
#include "base/text.h"
#include "profile/model/thread_role.h"

/* A thread works if it runs for at least this part of what the busiest does. */
enum { WORKER_DIVISOR = 10 };
/* Threads that hardly run differ by what each did to start, so their CPU time cannot tell the workers. */
#define TIME_OF_A_START (50 * MILLISECOND)
enum { BLOCKED_PER_RUNNING_OF_IDLE = 20 };

#define TAKES_JAVA_LOCK TEXT_LIST("java.util.concurrent.locks.*Lock*::lock*", "*.StampedLock::*Lock*")
#define TAKES_NATIVE_LOCK                                                                                              \
    TEXT_LIST("*pthread_mutex_*lock*", "*pthread_rwlock_*lock*", "*lll_lock_wait*", "*Mutex*::lock_contended",         \
              "*RwLock*::*_contended")
#define JOINS                                                                                                          \
    TEXT_LIST("java.lang.Thread::join", "*::awaitTermination", "*pthread_*join*", "*wait4", "*waitpid", "*waitid",     \
              "*Process*::waitFor*", "*sigsuspend")
#define STOPS_FOR_RUNTIME                                                                                              \
    TEXT_LIST("Safepoint*", "VMThread::*", "CompileBroker::*", "*Heap::*", "java.lang.Runtime::gc",                    \
              "java.lang.Shutdown::*")
#define AWAITS_THREAD                                                                                                  \
    TEXT_LIST("*.FutureTask::get", "*.CompletableFuture::get", "*.CompletableFuture::join", "*.ForkJoinTask::*",       \
              "*.CountDownLatch::await", "*.CyclicBarrier::await", "*$ConditionObject::await",                         \
              "*$ConditionObject::awaitUninterruptibly", "java.lang.Object::wait*")
#define AWAITS_NATIVE_THREAD                                                                                           \
    TEXT_LIST("pthread_cond_wait", "*_pthread_cond_wait", "*pthread_barrier_wait", "*Condvar*::wait")

static bool is_programs(const struct thread_time *thread)
{
    return thread_role_of(thread->name) == THREAD_OF_PROGRAM || text_equal(thread->name, "DestroyJavaVM");
}

/* A thread that only starts the others and sleeps until their end is no worker, if there are others. */
static bool mostly_sleeps_once(const struct thread_time *thread)
{
    return thread->longest_sleep > (thread->running + thread->runnable + thread->blocked) / 4 * 3;
}

static bool all_hardly_run(const struct profile *profile)
{
    vector_each (thread, &profile->threads.all)
        if (is_programs(thread) && !mostly_sleeps_once(thread) &&
            (thread->running > TIME_OF_A_START || thread->running > thread->blocked / BLOCKED_PER_RUNNING_OF_IDLE))
            return false;
    return true;
}

struct workers find_workers(const struct profile *profile)
{
    uint64_t busiest[2] = {0};
    vector_each (thread, &profile->threads.all)
        if (is_programs(thread))
            busiest[mostly_sleeps_once(thread)] = MAX(busiest[mostly_sleeps_once(thread)], thread->running);
    bool takes_sleepers = busiest[false] <= busiest[true] / WORKER_DIVISOR;
    uint64_t least = !takes_sleepers && all_hardly_run(profile) ? 0 : busiest[takes_sleepers] / WORKER_DIVISOR;
    struct workers workers = {0};
    vector_each (thread, &profile->threads.all) {
        if (!is_programs(thread) || mostly_sleeps_once(thread) != takes_sleepers || thread->running <= least)
            continue;
        uint64_t blocked = saturating_subtract(thread->blocked, profile->activities[ACTIVITY_GC_PAUSE].time);
        workers.count++;
        workers.running += (double)thread->running;
        workers.life += (double)thread->running + (double)thread->runnable + (double)thread->blocked;
        workers.blocked += (double)blocked;
        workers.blocked_often += (double)saturating_subtract(blocked, thread->longest_sleep);
    }
    return workers;
}

/* A runtime has mutexes and conditions of its own, as for loading a class or parking a thread. */
static bool is_inside_runtime(struct stack_reader reader)
{
    for (struct code_line line; stack_reader_next(&reader, &line) && line.code->kind != KIND_JIT &&
                                line.code->kind != KIND_RUNTIME && !line_is_programs_own(reader.search, line);)
        if (function_purpose_of(line.code).standing == FUNCTION_OF_RUNTIME)
            return true;
    return false;
}

bool takes_lock(struct stack_reader reader)
{
    return stack_reader_passes(reader, TAKES_JAVA_LOCK) ||
           (stack_reader_passes(reader, TAKES_NATIVE_LOCK) && !is_inside_runtime(reader));
}

static enum wait_purpose purpose_of_wait(struct stack_reader reader, const struct call_path *path)
{
    if (!stack_reader_find_own(reader).frame || stack_reader_passes(reader, JOINS) ||
        stack_reader_passes(reader, STOPS_FOR_RUNTIME))
        return WAIT_IS_NO_MATTER;
    if (stack_reader_passes(reader, AWAITS_THREAD) ||
        (stack_reader_passes(reader, AWAITS_NATIVE_THREAD) && !path->monitor && !is_inside_runtime(reader) &&
         !takes_lock(reader)))
        return WAIT_FOR_THREAD;
    if (stack_reader_passes(reader, TEXT_LIST("*$ConditionObject::await*")))
        return WAIT_FOR_OTHER;
    return path->monitor || takes_lock(reader) ? WAIT_FOR_LOCK : WAIT_FOR_OTHER;
}

struct causes find_waits(struct finding_search *search, unsigned purposes)
{
    struct causes causes = {0};
    const struct profile *profile = search->report->profile;
    const struct call_path *paths = profile->selection.waits ? profile->calls.paths.items : profile->waits.items;
    for (size_t i = 0; i < (profile->selection.waits ? profile->calls.paths.count : profile->waits.count); i++) {
        const struct call_path *path = &paths[i];
        struct stack_reader reader = stack_reader_of_path(search, path);
        if (!(purpose_of_wait(reader, path) & purposes))
            continue;
        struct wait_row row = wait_row_of(search->cache, path);
        double time = (double)path->tally.weight;
        causes.total += time;
        causes_add_line(&causes, stack_reader_find_own(reader), (struct code_place){0}, time);
        causes_add_name(&causes, row.lock && (purposes == WAIT_FOR_LOCK || !row.call) ? row.lock : row.call, time);
    }
    return causes;
}
