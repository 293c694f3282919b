/* Threads that wait: for a lock that another holds, or for something else while no thread has work. */
#include "analyze/code/function_purposes.h"
#include "analyze/findings/inferred_callers.h"
#include "analyze/findings/overheads.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/stack_reader.h"
#include "analyze/stacks/waits.h"
#include "base/clock.h"
#include "base/text.h"

/* These are parts of the time in which the working threads ran or were blocked. */
#define SMALLEST_SHOWN_CONTENTION 0.1
#define SMALLEST_LIKELY_CONTENTION 0.2
/* This is a part of the wall time. A program may wait for a moment as it starts and ends. */
#define SMALLEST_STANDSTILL 0.3
#define SHORTEST_STANDSTILL (300 * MILLISECOND)
#define SMALLEST_LOCKING_CODE 0.3
#define SHORTEST_CONTENTION (50 * MILLISECOND)

/* A thread works if it runs for at least this part of what the busiest does. */
enum { WORKER_DIVISOR = 10, FEWEST_SIGNS = 4, SIGNS_TO_DOUBTS = 3 };

/* These run only when a lock is found taken, or has a waiter. */
#define CONTENDED_MONITOR                                                                                              \
    TEXT_LIST("ObjectMonitor::*Spin*", "ObjectMonitor::*spin*", "ObjectMonitor::EnterI", "ObjectMonitor::enter*",      \
              "ObjectMonitor::Exit*", "ObjectMonitor::exit_epilog", "ObjectMonitor::Try*", "SpinPause",                \
              "*complete_monitor_locking*", "LightweightSynchronizer::*spin*")
#define CONTENDED_QUEUE                                                                                                \
    TEXT_LIST("*Synchronizer::acquireQueued", "*Synchronizer::addWaiter", "*Synchronizer::shouldPark*",                \
              "*Synchronizer::parkAnd*", "*Synchronizer::unparkSuccessor", "*Synchronizer::acquire",                   \
              "*Synchronizer$Node::*", "*.LockSupport::park", "*.LockSupport::unpark", "*Unsafe::unpark",              \
              "*Unsafe::park", "Unsafe_Park", "Unsafe_Unpark")
#define CONTENDED_MUTEX                                                                                                \
    TEXT_LIST("*lll_lock_wait*", "*lll_lock_wake*", "*lll_unlock_wake*", "*pthread_rwlock_*lock_full*",                \
              "*Mutex*::lock_contended", "*sync.(*Mutex).lockSlow", "*sync.(*Mutex).unlockSlow")
#define QUEUES_FOR_LOCK TEXT_LIST("*Synchronizer::acquire", "*Synchronizer::acquireQueued")
/* These use the same machinery to wait for something else. */
#define JAVA_CONDITIONS                                                                                                \
    TEXT_LIST("*$ConditionObject::*", "*$ConditionNode::*", "ObjectMonitor::wait", "ObjectMonitor::*otify*",           \
              "java.lang.Object::wait*", "java.lang.Object::notify*", "*.SynchronousQueue*", "*.LinkedTransferQueue*", \
              "*.FutureTask::awaitDone", "*.CompletableFuture::waitingGet", "*.ForkJoinPool::*", "*.CountDownLatch*",  \
              "*.Semaphore*", "*.Phaser*", "*.Exchanger*", "*.LockSupport::parkNanos")
#define NATIVE_CONDITIONS                                                                                              \
    TEXT_LIST("*pthread_cond_*", "*Condvar*", "*futex_abstimed_wait*", "*pthread_barrier_*", "*sem_*wait*",            \
              "runtime.chan*", "runtime.selectgo")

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
#define SLEEPS                                                                                                         \
    TEXT_LIST("usleep", "nanosleep", "sleep", "clock_nanosleep", "java.lang.Thread::sleep*",                           \
              "*.LockSupport::parkNanos", "*Unsafe::park")

struct workers {
    size_t count;
    double running, life;
    double blocked; /* This leaves out the pauses of a collector. */
    double
        blocked_often; /* This also leaves out each thread's longest sleep, as in a join or in a pool without work. */
};

static bool is_programs(const struct thread_time *thread)
{
    return thread_role_of(thread->name) == THREAD_OF_PROGRAM || text_equal(thread->name, "DestroyJavaVM");
}

/* A thread that only starts the others and sleeps until their end is no worker, if there are others. */
static bool mostly_sleeps_once(const struct thread_time *thread)
{
    return thread->longest_sleep > (thread->running + thread->runnable + thread->blocked) / 4 * 3;
}

static struct workers find_workers(const struct profile *profile)
{
    uint64_t busiest[2] = {0};
    vector_each (thread, &profile->threads.all)
        if (is_programs(thread))
            busiest[mostly_sleeps_once(thread)] = MAX(busiest[mostly_sleeps_once(thread)], thread->running);
    bool takes_sleepers = busiest[false] <= busiest[true] / WORKER_DIVISOR;
    struct workers workers = {0};
    vector_each (thread, &profile->threads.all) {
        if (!is_programs(thread) || mostly_sleeps_once(thread) != takes_sleepers ||
            thread->running <= busiest[takes_sleepers] / WORKER_DIVISOR)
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

enum wait_purpose { WAIT_IS_NO_MATTER, WAIT_FOR_LOCK, WAIT_FOR_OTHER };

/* A runtime takes mutexes of its own, as when it loads a class. */
static bool is_inside_runtime(struct stack_reader reader)
{
    for (struct code_line line; stack_reader_next(&reader, &line) && line.code->kind != KIND_JIT &&
                                line.code->kind != KIND_RUNTIME && !line_is_programs_own(line);)
        if (function_purpose_of(line.code).standing == FUNCTION_OF_RUNTIME)
            return true;
    return false;
}

static bool takes_lock(struct stack_reader reader)
{
    return stack_reader_passes(reader, TAKES_JAVA_LOCK) ||
           (stack_reader_passes(reader, TAKES_NATIVE_LOCK) && !is_inside_runtime(reader));
}

static enum wait_purpose purpose_of_wait(struct stack_reader reader, const struct call_path *path)
{
    if (!stack_reader_find_own(reader).frame || stack_reader_passes(reader, JOINS) ||
        stack_reader_passes(reader, STOPS_FOR_RUNTIME))
        return WAIT_IS_NO_MATTER;
    if (stack_reader_passes(reader, TEXT_LIST("java.lang.Object::wait*", "*$ConditionObject::await*")))
        return WAIT_FOR_OTHER;
    return path->monitor || takes_lock(reader) ? WAIT_FOR_LOCK : WAIT_FOR_OTHER;
}

/* Here the causes count nanoseconds. They are named by the lock, or by the call that blocks. */
static struct causes find_waits(struct finding_search *search, enum wait_purpose purpose)
{
    struct causes causes = {0};
    const struct profile *profile = search->report->profile;
    const struct call_path *paths = profile->selection.waits ? profile->calls.paths.items : profile->waits.items;
    for (size_t i = 0; i < (profile->selection.waits ? profile->calls.paths.count : profile->waits.count); i++) {
        const struct call_path *path = &paths[i];
        struct stack_reader reader = stack_reader_of_path(search->cache, path);
        if (purpose_of_wait(reader, path) != purpose)
            continue;
        struct wait_row row = wait_row_of(search->cache, path);
        double time = (double)path->tally.weight;
        causes.total += time;
        causes_add_line(&causes, stack_reader_find_own(reader), (struct code_place){0}, time);
        causes_add_name(&causes, row.lock && (purpose == WAIT_FOR_LOCK || !row.call) ? row.lock : row.call, time);
    }
    return causes;
}

enum lock_sort { LOCK_NONE, LOCK_MONITOR, LOCK_QUEUED, LOCK_MUTEX };

/* C2 leaves out what has never run, so its call of the queue's slow path shows that the lock has been found taken. */
static bool hot_code_has_met_taken_lock(const struct finding_search *search)
{
    double share = 0;
    vector_each (hot, &search->hot) {
        const struct code *code = (*hot)->decoded->code;
        bool has_call = false;
        for (uint32_t i = 0; code->producer == PRODUCER_C2 && !has_call && i < (*hot)->count; i++)
            has_call = analysis_target(*hot, i) && text_matches_any(QUEUES_FOR_LOCK, analysis_target(*hot, i));
        struct tally tally = code_first_tally(code);
        share += has_call ? report_share(search->report, &tally, 0) : 0;
    }
    return share >= SMALLEST_LOCKING_CODE;
}

/* Returns the sort of lock whose slow path has samples, unless those may well be of conditions. */
static enum lock_sort find_contended_sort(const struct finding_search *search, struct workers workers)
{
    const struct report *report = search->report;
    enum runtime_family family = runtime_family_of(report->profile);
    /* The mutexes beneath another runtime are its own. */
    if (family == FAMILY_OTHER_JIT)
        return LOCK_NONE;
    if (family != FAMILY_JVM) {
        uint64_t signs = functions_tally(report, CONTENDED_MUTEX).samples,
                 doubts = functions_tally(report, NATIVE_CONDITIONS).samples;
        return signs >= FEWEST_SIGNS && signs > SIGNS_TO_DOUBTS * doubts ? LOCK_MUTEX : LOCK_NONE;
    }
    uint64_t monitors = functions_tally(report, CONTENDED_MONITOR).samples,
             queues = innermost_tally(report, CONTENDED_QUEUE).samples,
             doubts = innermost_tally(report, JAVA_CONDITIONS).samples;
    if (!innermost_tally(report, TEXT_LIST("java.util.concurrent.locks.*Lock::*", "java.util.concurrent.locks.*Lock$*",
                                           "*Synchronizer::*"))
             .samples)
        queues = 0;
    uint64_t signs = MAX(monitors, queues);
    if (signs >= FEWEST_SIGNS && signs > SIGNS_TO_DOUBTS * doubts)
        return monitors >= queues ? LOCK_MONITOR : LOCK_QUEUED;
    /* A lock that seldom changes hands leaves few samples, but keeps all but its holder blocked. */
    bool is_serial = workers.blocked_often > workers.running &&
                     (double)report->profile->threads.all_blocked <
                         SMALLEST_SHOWN_CONTENTION * (double)report->profile->selected_duration;
    return is_serial && !doubts && hot_code_has_met_taken_lock(search) ? LOCK_QUEUED : LOCK_NONE;
}

/* Adds the lines of the CPU time in the locks' slow paths, and returns that time. */
static double add_spinning(struct finding_search *search, struct causes *causes, double cpu_time)
{
    double spinning = 0;
    vector_each (piece, &search->report->time_totals.overheads) {
        bool is_slow_path = piece->code->kind != KIND_JIT && !text_matches("*pthread_*", piece->code->name);
        struct stack_reader reader = stack_reader_of_piece(search->cache, piece);
        bool is_for_lock = overhead_is_in(search, piece, row_of_kind(TIME_LOCKS))
                               ? is_slow_path
                               : piece->path && piece->role == THREAD_OF_PROGRAM &&
                                     piece->time.part != PART_EXCEPTIONS &&
                                     (takes_lock(reader) || stack_reader_passes(reader, CONTENDED_MONITOR));
        if (!is_for_lock)
            continue;
        double time = piece_share(search, piece) * cpu_time;
        spinning += time;
        if (!stack_reader_passes(reader, TEXT_LIST("*unlock*", "*::exit*", "*::Exit*")))
            causes_add_line(causes, stack_reader_find_own(reader),
                            (struct code_place){.code = piece->code, .offset = piece->offset}, time);
    }
    return spinning;
}

/* The lock's word goes from core to core, and its waiters to sleep and back. Those are no findings of their own. */
static void take_effects_of_lock(struct finding_search *search)
{
    overhead_take_all(search, row_of_kind(TIME_LOCKS));
    vector_each (hot, &search->hot)
        for (uint32_t i = 0; i < (*hot)->count; i++) {
            const struct code *code = (*hot)->decoded->code;
            const struct frame *frame =
                code_frames_at(analysis_cache_frames(search->cache, code), analysis_offset(*hot, i));
            if ((*hot)->facts[i].kinds & NOTE_BIT(NOTE_MONITOR) ||
                text_starts_with(frame->method, "java.util.concurrent.locks."))
                map_set(&search->claimed, code->number, i, 1);
        }
}

static const char *const *callees_of(enum lock_sort sort, const char *const *monitor, const char *const *queued,
                                     const char *const *mutex)
{
    return sort == LOCK_MONITOR ? monitor : sort == LOCK_QUEUED ? queued : mutex;
}

static const char *lock_advice(enum runtime_family family)
{
    return family == FAMILY_JVM
               ? "do less while the lock is held, give each thread its own data and merge at the end, or use "
                 "a LongAdder or a concurrent collection."
               : "do less while the lock is held, give each thread its own data and merge at the end, or "
                 "split the lock by key.";
}

void find_lock_contention(struct finding_search *search)
{
    static const char *const sorts[] = {
        [LOCK_MONITOR] = "synchronized", [LOCK_QUEUED] = "a lock of java.util.concurrent", [LOCK_MUTEX] = "a mutex"};
    const struct report *report = search->report;
    const struct profile *profile = report->profile;
    struct workers workers = find_workers(profile);
    AUTO(causes_free) struct causes causes = find_waits(search, WAIT_FOR_LOCK);
    bool has_cpu_time = search->has_cpu_time;
    enum lock_sort sort = workers.count > 1 && has_cpu_time ? find_contended_sort(search, workers) : LOCK_NONE;
    double waited = causes.total,
           cpu_time = (double)thread_times_sum(&profile->threads).running * (1 - hidden_kernel_share(report));
    double spinning = sort || (waited > 0 && has_cpu_time) ? add_spinning(search, &causes, cpu_time) : 0;
    double active = workers.running + MAX(workers.blocked, waited);
    bool is_shown = waited + spinning >= SMALLEST_SHOWN_CONTENTION * active;
    /* Short waits have no stacks, so the threads' blocked time may be all there is to go by. */
    double unexplained = workers.blocked_often;
    if (sort) {
        AUTO(causes_free) struct causes others = find_waits(search, WAIT_FOR_OTHER);
        unexplained -= others.total;
    }
    double blocked = sort ? MAX(waited, unexplained) : waited;
    if (blocked + spinning < MAX(SHORTEST_CONTENTION, SMALLEST_SHOWN_CONTENTION / 2 * workers.life) ||
        (!is_shown && blocked + spinning < SMALLEST_LIKELY_CONTENTION * active))
        return;
    causes.total = waited + spinning;
    vector_each (name, &causes.names)
        name->share *= causes.total / waited;
    if (!causes.lines.count) {
        causes.total = 1;
        causes_infer(search, &causes,
                     callees_of(sort, TEXT_LIST("*complete_monitor_locking*", "*monitorenter*"),
                                TEXT_LIST("*Synchronizer::acquire*", "*Synchronizer::addWaiter",
                                          "java.util.concurrent.locks.*Lock*::lock"),
                                TEXT_LIST("pthread_mutex_lock", "*Mutex*::lock_contended", "*sync.(*Mutex).lockSlow")),
                     1, NULL);
    }
    causes_sort(&causes);
    struct finding *finding = causes_to_finding(search, &causes, FINDING_LOCK_CONTENTION,
                                                is_shown ? CERTAINTY_SHOWN : CERTAINTY_LIKELY, "Contended lock");
    double life = MAX(workers.life, workers.running + blocked);
    const char *locks = causes_list_names(search, &causes);
    finding->share = MIN((blocked + spinning) / life, 1);
    finding_tell(search, finding,
                 "The working threads (%zu) were blocked for %s of their wall time, and spent %s spinning or in the "
                 "lock's slow path.",
                 workers.count, text_share(blocked, life).text, text_share(MIN(spinning, life), life).text);
    if (locks)
        finding_tell(search, finding, "They waited for %s.", locks);
    else if (sort)
        finding_tell(search, finding, "Their code takes the slow path of %s.", sorts[sort]);
    causes_tell_lines(search, finding, &causes);
    finding->advice = lock_advice(runtime_family_of(profile));
    take_effects_of_lock(search);
}

static const char *waiting_advice(const char *call)
{
    if (text_matches_any(TEXT_LIST("*sleep*", "*parkNanos"), call))
        return "wait for the event itself, on a queue or a condition, in place of sleeping and looking again.";
    if (text_matches_any(TEXT_LIST("*sync*", "*force*"), call))
        return "write more between two syncs.";
    if (*call)
        return "ask for more with each wait, keep several requests in flight, or speed up what is waited for.";
    return "find the call that blocks with \"hotasm run --waits\". Faster code would gain little.";
}

/* A wait while other threads work costs nothing, as when a main thread joins them or a pool has too little to do. */
void find_waiting(struct finding_search *search)
{
    const struct report *report = search->report;
    const struct profile *profile = report->profile;
    double standstill = (double)profile->threads.all_blocked, duration = (double)profile->selected_duration;
    struct workers workers = find_workers(profile);
    if (profile->threads.misses_threads || standstill < SHORTEST_STANDSTILL ||
        standstill < SMALLEST_STANDSTILL * duration || workers.blocked < standstill / 2 ||
        search_greatest(search, FINDING_LOCK_CONTENTION))
        return;
    AUTO(causes_free) struct causes causes = find_waits(search, WAIT_FOR_OTHER);
    bool is_shown = causes.total >= standstill / 2;
    /* The stacks show a join or an idle pool, and what those wait for is not in the recording. */
    if (!is_shown && profile->properties.wait_stacks == WAIT_STACKS_AT_SWITCHES)
        return;
    if (!profile->calls.has_stacks && innermost_tally(report, TEXT_LIST("*sleep*", "*Sleep*", "*::park*")).samples)
        causes_infer(search, &causes, SLEEPS, causes.total = 1, NULL);
    causes_sort(&causes);
    struct finding *finding =
        causes_to_finding(search, is_shown || causes.inferred > 0 ? &causes : &(struct causes){0}, FINDING_WAITING,
                          is_shown ? CERTAINTY_SHOWN : CERTAINTY_LIKELY, "Waiting");
    const char *calls = is_shown ? causes_list_names(search, &causes) : NULL;
    finding->share = MIN(workers.blocked / workers.life, 1);
    finding_tell(search, finding,
                 "No thread had work for %s of the wall time, and the working ones were blocked for %s of theirs.",
                 text_share(MIN(standstill, duration), duration).text, text_share(finding->share, 1).text);
    if (calls)
        finding_tell(search, finding, "They waited in %s.", calls);
    causes_tell_lines(search, finding, &causes);
    finding->advice = waiting_advice(calls ? causes.names.items->name : finding->line.frame ? "sleep" : "");
}
