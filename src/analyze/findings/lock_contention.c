/* Threads that wait or spin for a lock that another holds. */
#include "analyze/findings/blocked_threads.h"
#include "analyze/findings/inferred_callers.h"
#include "analyze/findings/overheads.h"
#include "analyze/findings/rules.h"
#include "base/clock.h"
#include "base/text.h"
#include "profile/model/library_role.h"

/* These are parts of the time in which the working threads ran or were blocked. */
#define SMALLEST_SHOWN_CONTENTION 0.1
#define SMALLEST_LIKELY_CONTENTION 0.2
#define CROWDED 0.3
#define SMALLEST_LOCKING_CODE 0.3
#define SHORTEST_CONTENTION (50 * MILLISECOND)

enum { FEWEST_SIGNS = 4, SIGNS_TO_DOUBTS = 3 };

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
              "java.lang.Thread::sleep*", "JVM_Sleep*", "*Thread::sleep*", "*.Semaphore*", "*.Phaser*",                \
              "*.Exchanger*", "*.LockSupport::parkNanos")
#define NATIVE_CONDITIONS                                                                                              \
    TEXT_LIST("*pthread_cond_*", "*Condvar*", "*futex_abstimed_wait*", "*pthread_barrier_*", "*sem_*wait*",            \
              "runtime.chan*", "runtime.selectgo")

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

/* A spin lock that is free is taken at once, and one that is not is waited for in a loop without atomics. */
static bool is_spinning(const struct finding_search *search, const struct time_piece *piece)
{
    const struct code_analysis *analysis =
        text_matches("*pthread_spin_lock", piece->code->name) ? search_analysis(search, piece->code) : NULL;
    uint32_t index = analysis ? (uint32_t)disassembly_find(&analysis->decoded->instructions, piece->offset) : 0;
    return analysis && index < analysis->count && analysis_loop(analysis, index) &&
           !(analysis->facts[index].kinds & NOTE_BIT(NOTE_ATOMIC));
}

static bool has_spinning(const struct finding_search *search)
{
    double share = 0;
    vector_each (piece, &search->report->time_totals.overheads)
        share += is_spinning(search, piece) ? piece_share(search, piece) : 0;
    return share >= SMALLEST_SHOWN_CONTENTION;
}

/* The holder of a contended lock runs. So while no thread has work, they are blocked for something else. */
static bool is_seldom_idle(const struct profile *profile)
{
    return (double)profile->threads.all_blocked < SMALLEST_SHOWN_CONTENTION * (double)profile->selected_duration;
}

/* Returns the sort of lock whose slow path has samples, unless those may well be of conditions. */
static enum lock_sort find_contended_sort(const struct finding_search *search, struct workers workers)
{
    const struct report *report = search->report;
    enum runtime_family family = search->family;
    /* The mutexes beneath another runtime are its own. */
    if (family == FAMILY_OTHER_JIT)
        return LOCK_NONE;
    if (family != FAMILY_JVM) {
        uint64_t signs = functions_tally(report, CONTENDED_MUTEX).samples,
                 doubts = functions_tally(report, NATIVE_CONDITIONS).samples;
        return (signs >= FEWEST_SIGNS && signs > SIGNS_TO_DOUBTS * doubts) || has_spinning(search) ? LOCK_MUTEX
                                                                                                   : LOCK_NONE;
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
    bool is_serial = workers.blocked_often > workers.running && is_seldom_idle(report->profile);
    return is_serial && !doubts && hot_code_has_met_taken_lock(search) ? LOCK_QUEUED : LOCK_NONE;
}

/* Adds the lines of the CPU time in the locks' slow paths, and returns that time. */
static double add_spinning(struct finding_search *search, struct causes *causes, double cpu_time)
{
    double spinning = 0;
    vector_each (piece, &search->report->time_totals.overheads) {
        bool is_slow_path = piece->code->kind != KIND_JIT &&
                            (!text_matches("*pthread_*", piece->code->name) || is_spinning(search, piece));
        struct stack_reader reader = stack_reader_of_piece(search, piece);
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

/* The C library has the fast path of its own locks inlined, as in rand and malloc. */
static bool is_library_with_lock(const struct code_analysis *analysis)
{
    if (library_role_of(analysis->decoded->code) != LIBRARY_STANDARD)
        return false;
    for (uint32_t i = 0; i < analysis->count; i++)
        if (analysis_target(analysis, i) && text_matches_any(CONTENDED_MUTEX, analysis_target(analysis, i)))
            return true;
    return false;
}

/* The lock's word goes from core to core, and its waiters to sleep and back. Those are no findings of their own. */
static void take_effects_of_lock(struct finding_search *search)
{
    overhead_take_all(search, row_of_kind(TIME_LOCKS));
    vector_each (hot, &search->hot) {
        const struct code *code = (*hot)->decoded->code;
        bool has_lock = is_library_with_lock(*hot);
        for (uint32_t i = 0; i < (*hot)->count; i++) {
            const struct frame *frame = analysis_cache_frame_at(search->cache, code, analysis_offset(*hot, i));
            if (has_lock || (*hot)->facts[i].kinds & NOTE_BIT(NOTE_MONITOR) ||
                text_starts_with(frame->method, "java.util.concurrent.locks."))
                search_withhold(search, code, i);
        }
    }
}

/* However the method that takes a crowded lock spends its time, the others wait for that. Returns its share. */
static double take_holder(struct finding_search *search, const char *method)
{
    struct finding holder = {0};
    vector_each (hot, &search->hot) {
        struct code_frames *frames = analysis_cache_frames(search->cache, (*hot)->decoded->code);
        for (uint32_t i = 0; i < (*hot)->count; i++) {
            const struct frame *frame = code_frames_at(frames, analysis_offset(*hot, i));
            while (frame && frame->method != method)
                frame = frame->caller;
            if (frame)
                finding_claim(search, &holder, *hot, i);
        }
    }
    return holder.share;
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
        AUTO(causes_free) struct causes others = find_waits(search, WAIT_FOR_OTHER | WAIT_FOR_THREAD);
        unexplained -= others.total;
    }
    double blocked = sort && is_seldom_idle(profile) ? MAX(waited, unexplained) : waited;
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
                                TEXT_LIST("pthread_mutex_lock", "pthread_spin_lock", "*Mutex*::lock_contended",
                                          "*sync.(*Mutex).lockSlow")),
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
    finding->advice = lock_advice(search->family);
    take_effects_of_lock(search);
    bool is_crowded = has_cpu_time && finding->line.frame && blocked + spinning >= CROWDED * active;
    double holding = is_crowded ? take_holder(search, finding->line.frame->method) : 0;
    if (holding >= SMALLEST_LOCKING_CODE)
        finding_tell(search, finding, "%s, which takes the lock, has %s of the CPU time besides.",
                     finding->line.frame->method, search_share_text(search, holding).text);
}
