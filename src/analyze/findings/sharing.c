/* Cache lines that threads keep taking from each other. */
#include "analyze/findings/data_names.h"
#include "analyze/findings/own_line.h"
#include "analyze/findings/rules.h"
#include "analyze/findings/surroundings.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

/* A loop with no more than this many instructions for each shared access does little but wait for them. */
enum { INSTRUCTIONS_OF_AN_ACCESS = 16 };
/* The wait for a store's line may fall on a fence this many instructions later. */
enum { FENCE_REACH = 4 };
/* Threads that wait this much for a lock share what it guards only as a symptom. */
#define CONTENDED_SHARE 0.1
/* Two threads that always run together overlap for half of their time. Sharing needs this much of its code's time. */
#define LEAST_OVERLAP 0.35
/* A thread blocks often if that takes this much of the time that it has work, without its longest sleep. */
#define OFTEN_BLOCKED 0.15

/* One thread's side of a shared line. `analysis` is NULL if its code is not hot. */
struct side_of_line {
    const struct code_analysis *analysis;
    uint32_t index;
    uint64_t tid, read_bytes, written_bytes;
};

static const struct thread_time *thread_of(const struct finding_search *search, uint64_t tid)
{
    vector_each (thread, &search->report->profile->threads.all)
        if (thread->tid == tid)
            return thread;
    return NULL;
}

enum concurrency { IN_TURNS, PERHAPS_AT_ONCE, AT_ONCE };

static double life_of(const struct thread_time *thread)
{
    return (double)thread->running + (double)thread->runnable + (double)thread->blocked;
}

/* A thread that often blocks may wait for a CPU only to find that its task has gone to another thread. */
static double time_with_work(const struct thread_time *thread)
{
    double busy = (double)thread->running + (double)thread->runnable;
    bool often_blocks = (double)saturating_subtract(thread->blocked, thread->longest_sleep) > OFTEN_BLOCKED * busy;
    return often_blocks ? (double)thread->running : busy;
}

/* In a pool, other threads touch the same bytes as these two, and each does only a part of the work. */
static bool plays_a_side(const struct side_of_line sides[2], uint64_t tid)
{
    const struct observed *observed = sides[0].analysis->facts[sides[0].index].observed;
    for (size_t i = 0; i < observed->shared_line_count; i++) {
        const struct sharing_sums *sums = &observed->shared_lines[i].sums;
        if ((sums->tid == tid || sums->other_tid == tid) && sums->written_bytes == sides[0].written_bytes &&
            sums->other_written_bytes == sides[1].written_bytes)
            return true;
    }
    return false;
}

/* A task that moves between threads, as a goroutine or a virtual thread does, takes its data along at little cost. */
static enum concurrency concurrency_of(const struct finding_search *search, const struct side_of_line sides[2])
{
    const struct profile *profile = search->report->profile;
    double running = 0, span = 0, share = 0, busy = 0;
    for (int i = 0; i < 2; i++) {
        const struct thread_time *thread = thread_of(search, sides[i].tid);
        if (!thread)
            return PERHAPS_AT_ONCE;
        running += (double)thread->running;
        span = fmax(span, life_of(thread));
        if (sides[i].analysis && (!i || sides[i].analysis != sides[0].analysis)) {
            struct tally all = code_first_tally(sides[i].analysis->decoded->code);
            share += report_share(search->report, &all, 0);
        }
    }
    if (running - span >= LEAST_OVERLAP * share * running)
        return AT_ONCE;
    vector_each (thread, &profile->threads.all)
        if (plays_a_side(sides, thread->tid)) {
            busy += time_with_work(thread);
            span = fmax(span, life_of(thread));
        }
    span = fmin(span, (double)profile->selected_duration - (double)profile->threads.all_blocked);
    return busy - span >= LEAST_OVERLAP * share * busy ? PERHAPS_AT_ONCE : IN_TURNS;
}

static bool runs_moving_tasks(const struct finding_search *search, struct side_of_line side)
{
    const struct thread_time *thread = thread_of(search, side.tid);
    return search->family == FAMILY_GO ||
           (thread && thread->name &&
            text_matches_any(TEXT_LIST("ForkJoinPool-*", "DefaultDispatch*", "tokio-*", ".NET TP*"), thread->name));
}

static bool synchronises(const struct code_analysis *analysis)
{
    for (uint32_t i = 0; analysis && i < analysis->count; i++)
        if (executions_of(analysis, i) > 0 &&
            (analysis->operations[i].is_atomic || analysis->operations[i].verb == VERB_FENCE))
            return true;
    return false;
}

static bool streams(struct side_of_line side)
{
    const struct observed *observed = side.analysis ? side.analysis->facts[side.index].observed : NULL;
    return observed && observed->has_stride && observed->stride;
}

/*
 * Several tasks that swap threads do run at once, and each one's own data is then met in both threads. But tasks share
 * a variable only with atomics, and a task's own buffer is met at other bytes only by an access that moves through it.
 */
static bool may_be_one_tasks_own(const struct finding_search *search, const struct side_of_line sides[2], bool is_false)
{
    if (!runs_moving_tasks(search, sides[0]) || !runs_moving_tasks(search, sides[1]))
        return false;
    return is_false ? streams(sides[0]) || streams(sides[1])
                    : !synchronises(sides[0].analysis) && !synchronises(sides[1].analysis);
}

static const char *thread_name(const struct finding_search *search, uint64_t tid)
{
    const struct thread_time *thread = thread_of(search, tid);
    if (!thread || !thread->name)
        return arena_format(search->arena, "%" PRIu64, tid);
    const char *name = strstr(thread->name, "-jmh-worker-") ? text_skip_package(thread->name, SIZE_MAX) : thread->name;
    return arena_format(search->arena, "\"%s\" (%" PRIu64 ")", name, tid);
}

static struct code_line own_line_of(struct finding_search *search, struct side_of_line side)
{
    if (!side.analysis)
        return (struct code_line){0};
    const struct code *code = side.analysis->decoded->code;
    return own_line_among_inlined(
        search, code, analysis_cache_frame_at(search->cache, code, analysis_offset(side.analysis, side.index)));
}

static struct line_user tell_side(struct finding_search *search, struct finding *finding, struct side_of_line side)
{
    const char *thread = thread_name(search, side.tid);
    uint64_t bytes = side.written_bytes ? side.written_bytes : side.read_bytes;
    const char *name = side.analysis ? data_name(search->arena, side.analysis, side.index) : NULL;
    const struct frame *frame = own_line_of(search, side).frame;
    AUTO(buffer_free) struct buffer text = {0};
    buffer_printf(&text, "Thread %s %s ", thread, side.written_bytes ? "writes" : "reads");
    if (name)
        buffer_printf(&text, "%s, ", name);
    buffer_printf(&text, "bytes %d to %d of the cache line", __builtin_ctzll(bytes), 63 - __builtin_clzll(bytes));
    if (frame && frame->file && frame->line)
        buffer_printf(&text, ", at %s:%u", path_base(frame->file), frame->line);
    finding_tell(search, finding, "%s.", buffer_text(&text));
    return (struct line_user){
        .thread = thread, .data = name, .read_bytes = side.read_bytes, .written_bytes = side.written_bytes};
}

static bool is_near(const struct code_analysis *analysis, uint32_t index, struct address shared, int64_t line_size)
{
    if (!operation_accesses_memory(&analysis->operations[index]))
        return false;
    struct address address = address_of(analysis, index);
    int64_t distance = address.offset - shared.offset +
                       (shared.object.id == VALUE_CONSTANT ? (int64_t)address.object.offset - shared.object.offset : 0);
    return address.object.id == shared.object.id && address.index.id == shared.index.id && llabs(distance) < line_size;
}

/* Look-ahead names one access of a line, so this also claims that code's other accesses to it, and their fences. */
static void claim_side(struct finding_search *search, struct finding *finding, struct side_of_line side)
{
    const struct code_analysis *analysis = side.analysis;
    struct address shared = address_of(analysis, side.index);
    const struct hot_loop *loop = analysis_loop(analysis, side.index);
    uint32_t in_loop = 0;
    for (uint32_t i = 0; i < analysis->count; i++) {
        if (i != side.index && !is_near(analysis, i, shared, (int64_t)caches_of(search->report->profile).line))
            continue;
        in_loop += analysis_loop(analysis, i) == loop;
        if (search_unclaimed_share(search, analysis, i) > 0)
            finding_mark_at(finding, analysis, i);
        finding_claim(search, finding, analysis, i);
        for (uint32_t next = i + 1; next < MIN(i + 1 + FENCE_REACH, analysis->count); next++)
            if (analysis->operations[next].verb == VERB_FENCE)
                finding_claim(search, finding, analysis, next);
    }
    if (loop && !loop->has_inner_loop && loop->instruction_count <= INSTRUCTIONS_OF_AN_ACCESS * in_loop)
        finding_claim_loop(search, finding, analysis, analysis_block(analysis, side.index)->loop);
}

static uint64_t key_of(struct finding_search *search, struct side_of_line side)
{
    const char *name = side.analysis ? data_name(search->arena, side.analysis, side.index) : NULL;
    const struct frame *frame = own_line_of(search, side).frame;
    const uint64_t parts[] = {side.tid, side.written_bytes ? side.written_bytes : side.read_bytes,
                              name    ? hash_bytes(name, strlen(name))
                              : frame ? frame->line
                                      : 0};
    return hash_bytes(parts, sizeof parts);
}

/* A line is known by an instruction that touches it, or by a thread's data in it, since code may be compiled anew. */
static struct finding *finding_with(struct finding_search *search, const struct map *by_bytes, enum finding_kind kind,
                                    struct side_of_line side)
{
    vector_each (finding, &search->found)
        vector_each (mark, &(*finding)->marks)
            if ((*finding)->kind == kind && side.analysis && mark->code == side.analysis->decoded->code &&
                mark->offset == analysis_offset(side.analysis, side.index))
                return *finding;
    return !side.analysis ? NULL : map_get_pointer(by_bytes, key_of(search, side), kind);
}

static struct finding *start_finding(struct finding_search *search, bool is_false, enum concurrency concurrency,
                                     const struct side_of_line sides[2])
{
    struct finding *finding = finding_add(search, is_false ? FINDING_FALSE_SHARING : FINDING_TRUE_SHARING,
                                          concurrency == AT_ONCE ? CERTAINTY_SHOWN : CERTAINTY_LIKELY,
                                          is_false ? "False sharing" : "Threads share a variable");
    /* The writer is the better place, but C2 may have filed its instruction under the harness's line. */
    int first = sides[1].analysis && !sides[0].written_bytes;
    first ^= !own_line_of(search, sides[first]).frame && own_line_of(search, sides[!first]).frame;
    finding_locate_at(search, finding, sides[first].analysis, sides[first].index);
    finding->figures.users[0] = tell_side(search, finding, sides[first]);
    finding->figures.users[1] = tell_side(search, finding, sides[!first]);
    finding_tell(search, finding, "Each write takes the whole line away from the other thread's core%s.",
                 is_false ? ", although the two use different bytes" : "");
    if (concurrency != AT_ONCE)
        finding_tell(search, finding,
                     "It is not proved that the two ran at once. If they take turns on one core, this costs nothing.");
    finding_tell_library(search, finding);
    if (!is_false)
        finding->advice = code_is_hotspots(finding->place.code)
                              ? "give each thread its own copy and combine them seldom, as LongAdder and "
                                "ThreadLocalRandom do."
                              : "give each thread its own copy, and combine them seldom.";
    else
        finding->advice =
            code_is_hotspots(finding->place.code)
                ? "keep the two 128 bytes apart, with padding or @Contended, or count in a local variable."
                : "keep the two 128 bytes apart, as with alignas(128), or count in a local variable.";
    return finding;
}

static bool takes_a_lock(const struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++)
        if (executions_of(analysis, i) > 0 &&
            (analysis->facts[i].kinds & NOTE_BIT(NOTE_MONITOR) || GOES_TO(analysis, i, "mutex_lock", "spin_lock")))
            return true;
    return false;
}

static void add_line(struct finding_search *search, struct map *by_bytes, const struct code_analysis *analysis,
                     uint32_t index, const struct shared_line *line)
{
    const struct sharing_sums *sums = &line->sums;
    const struct code_analysis *other = search_analysis(search, sums->other_code);
    uint32_t other_index = other ? (uint32_t)disassembly_find(&other->decoded->instructions, sums->other_offset) : 0;
    struct side_of_line sides[2] = {{.analysis = analysis,
                                     .index = index,
                                     .tid = sums->tid,
                                     .read_bytes = sums->read_bytes,
                                     .written_bytes = sums->written_bytes},
                                    {.analysis = other && is_judged(other) && other_index < other->count ? other : NULL,
                                     .index = other_index,
                                     .tid = sums->other_tid,
                                     .read_bytes = sums->other_read_bytes,
                                     .written_bytes = sums->other_written_bytes}};
    if (!(sums->read_bytes | sums->written_bytes) || !(sums->other_read_bytes | sums->other_written_bytes))
        return;
    enum concurrency concurrency = concurrency_of(search, sides);
    /* A lock makes threads take turns, and the data under it then move only as it does. */
    if (concurrency == IN_TURNS || may_be_one_tasks_own(search, sides, line->is_false) ||
        (concurrency != AT_ONCE && takes_a_lock(analysis)))
        return;
    enum finding_kind kind = line->is_false ? FINDING_FALSE_SHARING : FINDING_TRUE_SHARING;
    struct finding *finding = finding_with(search, by_bytes, kind, sides[0]);
    finding = finding ? finding : finding_with(search, by_bytes, kind, sides[1]);
    finding = finding ? finding : start_finding(search, line->is_false, concurrency, sides);
    for (int i = 0; i < 2; i++)
        map_set_pointer(by_bytes, key_of(search, sides[i]), kind, finding);
    for (int i = 0; i < 2 && sides[i].analysis; i++) {
        claim_side(search, finding, sides[i]);
        finding_mark_at(finding, sides[i].analysis, sides[i].index);
    }
}

void find_sharing(struct finding_search *search)
{
    const struct finding *lock = search_greatest(search, FINDING_LOCK_CONTENTION);
    bool is_contended = lock && lock->share >= CONTENDED_SHARE;
    AUTO(map_free) struct map by_bytes = {0};
    /* Lines whose other side is in hot code come first, since they can name both fields. */
    for (int round = 0; round < 2; round++)
        vector_each (hot, &search->hot)
            for (uint32_t i = 0; is_judged(*hot) && i < (*hot)->count; i++) {
                const struct observed *observed = (*hot)->facts[i].observed;
                for (size_t number = 0; observed && number < observed->shared_line_count; number++) {
                    const struct shared_line *line = &observed->shared_lines[number];
                    if ((line->is_false || !is_contended) && (round || search_analysis(search, line->sums.other_code)))
                        add_line(search, &by_bytes, *hot, i, line);
                }
            }
}
