#include "collect/ahead/ahead_tracker.h"

#include "base/clock.h"
#include "collect/ahead/walk_budget.h"
#include "collect/ahead/walked_process.h"
#include "lookahead/progress.h"

#include <inttypes.h>

/* An older snapshot is too far from the memory that a walk would read. */
#define OLDEST_SNAPSHOT (8 * MILLISECOND)
#define TIME_TO_DELIVER (2 * MILLISECOND)
#define PAUSE_OF_A_THREAD (20 * MILLISECOND)
#define LONGEST_WAIT (20 * MILLISECOND)
#define PERIOD_OF_PROGRESS (500 * MILLISECOND)
#define IDLE_LIMIT (3 * SECOND)
#define RECENT (100 * MILLISECOND)

enum { MARK_LIMIT = 4096, PROCESS_LIMIT = 256, THREAD_LIMIT = 1024, SIZE_OF_A_RECORD = 24 };
enum { RUNTIME_LEAD_LIMIT = 3, HEAT_OF_A_HOT_RUNTIME = 40 };

struct walked_thread {
    uint32_t pid, tid, era;
    int runtime_lead;        /* Of late, this many more of its offers were in the runtime than outside it. */
    uint64_t thread_pointer; /* This is 0 until it has been found. */
    uint64_t sampled_at, offered_at;
    struct progress progress;
};

struct ahead_tracker {
    struct writer *writer;
    struct capture *capture;
    const struct call_convention *convention;
    struct look_ahead *look_ahead;
    struct walk_budget budget;
    struct walk_names names;
    struct map processes, threads;
    VECTOR(uint64_t) marks; /* These are the times of the latest, in order. */
    uint64_t window_name;   /* This is a hash of the name of the last window that began. */
    uint64_t era_began_at;
    int64_t open_windows;
    uint64_t earned_at, time_spent;
    struct buffer encoded;
};

struct ahead_tracker *ahead_tracker_new(struct writer *writer, struct capture *capture)
{
    const struct isa *isa = isa_find(isa_host_name());
    if (!translator_find(isa))
        return NULL;
    struct ahead_tracker tracker = {.writer = writer,
                                    .capture = capture,
                                    .convention = call_convention_find(isa),
                                    .names.writer = writer,
                                    .earned_at = clock_now()};
    return memory_copy(&tracker, sizeof tracker);
}

static struct walked_process *process_of(struct ahead_tracker *tracker, uint32_t pid)
{
    struct walked_process *process = map_get_pointer(&tracker->processes, pid, 0);
    if (!process && tracker->processes.count < PROCESS_LIMIT) {
        process = memory_copy(&(struct walked_process){.capture = tracker->capture,
                                                       .convention = tracker->convention,
                                                       .names = &tracker->names,
                                                       .memory.pid = pid},
                              sizeof *process);
        map_set_pointer(&tracker->processes, pid, 0, process);
    }
    return process;
}

static void record_progress(struct ahead_tracker *tracker, struct walked_thread *thread, bool restarts)
{
    struct record record = {.type = RECORD_PROGRESS};
    if (!progress_take_record(&thread->progress, restarts, &record.progress))
        return;
    record.progress.pid = thread->pid;
    record.progress.tid = thread->tid;
    writer_add(tracker->writer, &record);
    walk_budget_spend(&tracker->budget, FOR_SHORT_WALKS, 0, SIZE_OF_A_RECORD);
}

/* No period of progress may reach across a mark, since a window could not then select it. */
static void move_on(struct ahead_tracker *tracker, struct walked_thread *thread, uint64_t time)
{
    const struct progress *progress = &thread->progress;
    size_t next = vector_partition(&tracker->marks, mark, *mark <= progress->until);
    bool passes_mark = next < tracker->marks.count && tracker->marks.items[next] <= time;
    if (progress->from && (passes_mark || progress->until > progress->from + PERIOD_OF_PROGRESS))
        record_progress(tracker, thread, passes_mark);
    if (thread->era != tracker->budget.era && time >= tracker->era_began_at) {
        thread->era = tracker->budget.era;
        progress_forgive_restarts(&thread->progress);
    }
}

static void follow_counters(struct ahead_tracker *tracker, struct walked_thread *thread,
                            const struct snapshot *snapshot)
{
    thread->sampled_at = MAX(thread->sampled_at, snapshot->sample.time);
    /* A counter in memory may have been read since, and after a mark that this sample came before. */
    size_t next = vector_partition(&tracker->marks, mark, *mark <= snapshot->sample.time);
    if (next < tracker->marks.count && tracker->marks.items[next] <= thread->progress.until)
        return;
    move_on(tracker, thread, snapshot->sample.time);
    progress_add_sample(&thread->progress, snapshot, tracker->convention->stack_pointer);
}

void ahead_tracker_add_sample(struct ahead_tracker *tracker, const struct snapshot *snapshot)
{
    struct walked_process *process = tracker ? process_of(tracker, snapshot->sample.pid) : NULL;
    if (!process)
        return;
    walked_process_add_sample(process, &snapshot->sample);
    struct walked_thread *thread = map_get_pointer(&tracker->threads, snapshot->sample.pid, snapshot->sample.tid);
    if (thread)
        follow_counters(tracker, thread, snapshot);
}

static void record_walk(struct ahead_tracker *tracker, const struct sample *start, struct walk_plan plan,
                        const struct walk_result *result)
{
    observations_encode(&tracker->encoded, &result->observations);
    writer_add(tracker->writer, &(struct record){.type = RECORD_WALK,
                                                 .walk = {.time = start->time,
                                                          .pid = start->pid,
                                                          .tid = start->tid,
                                                          .stop = result->stop,
                                                          .instructions = result->instructions,
                                                          .guesses = result->guesses,
                                                          .skipped = plan.skipped,
                                                          .has_whole_steps = result->has_whole_steps,
                                                          .observations = buffer_bytes(&tracker->encoded)}});
}

static void walk(struct ahead_tracker *tracker, struct walked_process *process, struct walked_thread *thread,
                 struct snapshot *snapshot, struct walk_plan plan)
{
    uint64_t began = clock_read(CLOCK_THREAD_CPUTIME_ID), names_before = tracker->names.size;
    if (!tracker->look_ahead)
        tracker->look_ahead = look_ahead_new();
    if (!snapshot->extras.thread_pointer)
        snapshot->extras.thread_pointer = thread->thread_pointer =
            live_memory_thread_pointer(&process->memory, thread->tid, thread->thread_pointer);
    struct walk_request request = {
        .snapshot = snapshot,
        .stack_pointer = tracker->convention->stack_pointer,
        .instruction_limit = plan.instructions,
        .first_reads = plan.first_reads,
        .counter_address = plan.takes_whole_steps ? progress_known_counter(&thread->progress)->row.address : 0,
        .seeks_counter = plan.seeks_counter,
        .era = tracker->budget.era};
    walked_process_prepare(process, &request);
    process->deadline = clock_now() + plan.time_limit;
    struct walk_result *result = look_ahead_walk(tracker->look_ahead, &request);
    live_memory_rest(&process->memory);
    tracker->encoded.size = 0;
    if (result && result->observations.runs.count)
        progress_add_walk(&thread->progress, result->counters, result->counter_count, result->instructions,
                          snapshot->sample.time, &result->observations);
    struct walked_thread *other;
    for (size_t at = 0; (other = map_next_pointer(&tracker->threads, &at));)
        if (other != thread && other->pid == thread->pid)
            progress_exclude_shared(&thread->progress, &other->progress);
    if (result)
        record_walk(tracker, &snapshot->sample, plan, result);
    uint64_t spent = clock_read(CLOCK_THREAD_CPUTIME_ID) - began;
    tracker->time_spent += spent;
    walk_budget_spend(&tracker->budget, plan.account, spent,
                      SIZE_OF_A_RECORD + tracker->encoded.size + tracker->names.size - names_before);
}

static struct walked_thread *thread_of(struct ahead_tracker *tracker, const struct sample *sample)
{
    struct walked_thread *thread = map_get_pointer(&tracker->threads, sample->pid, sample->tid);
    if (!thread && tracker->threads.count < THREAD_LIMIT) {
        thread =
            memory_copy(&(struct walked_thread){.pid = sample->pid, .tid = sample->tid, .era = tracker->budget.era},
                        sizeof *thread);
        map_set_pointer(&tracker->threads, sample->pid, sample->tid, thread);
    }
    return thread;
}

/* HotSpot's compilers and collectors are not the user's to change, and soon free the data that a walk would read. */
static bool is_worth_a_walk(struct walked_process *process, struct walked_thread *thread, uint64_t address)
{
    bool is_in_runtime = walked_process_is_in_runtime(process, address);
    thread->runtime_lead =
        is_in_runtime ? MIN(thread->runtime_lead + 1, RUNTIME_LEAD_LIMIT) : MAX(thread->runtime_lead - 1, 0);
    return thread->runtime_lead ? walked_process_heat(process, address) >= HEAT_OF_A_HOT_RUNTIME
                                : walked_process_is_sampled(process, address);
}

void ahead_tracker_offer(struct ahead_tracker *tracker, struct snapshot *snapshot, uint64_t cpu_time, uint64_t patience)
{
    if (!tracker)
        return;
    const struct sample *sample = &snapshot->sample;
    uint64_t elapsed = MIN(saturating_subtract(sample->time, tracker->earned_at), cpu_time);
    tracker->earned_at = MAX(tracker->earned_at, sample->time);
    walk_budget_earn(&tracker->budget, cpu_time, elapsed);
    if (sample->mode != MODE_USER)
        return;
    struct walked_process *process = process_of(tracker, sample->pid);
    struct walked_thread *thread = process ? thread_of(tracker, sample) : NULL;
    if (!thread || sample->time < thread->offered_at + PAUSE_OF_A_THREAD)
        return;
    bool is_fresh = clock_now() <= sample->time + MIN(cpu_time + TIME_TO_DELIVER, OLDEST_SNAPSHOT);
    process->sampled_at = MAX(process->sampled_at, sample->time);
    thread->offered_at = is_fresh ? sample->time : thread->offered_at;
    const struct counter *counter = progress_known_counter(&thread->progress);
    struct walk_plan plan = walk_budget_plan(
        &tracker->budget,
        (struct walk_occasion){.start = sample,
                               .recording_size = writer_file_size(tracker->writer),
                               .step_length = counter ? counter->row.instructions / counter->row.steps : 0,
                               .heat = walked_process_heat(process, sample->address),
                               .is_in_window = tracker->open_windows > 0,
                               .may_walk = is_worth_a_walk(process, thread, sample->address) && is_fresh});
    process->nap_limit = MIN(patience / 2, LONGEST_WAIT);
    if (plan.instructions)
        walk(tracker, process, thread, snapshot, plan);
    if (is_fresh)
        follow_counters(tracker, thread, snapshot);
}

bool ahead_tracker_is_eager(const struct ahead_tracker *tracker)
{
    return tracker && walk_budget_has_time(&tracker->budget, tracker->open_windows > 0);
}

void ahead_tracker_add_mark(struct ahead_tracker *tracker, const struct mark_record *mark)
{
    if (!tracker)
        return;
    uint64_t name = hash_bytes(mark->name, strlen(mark->name));
    if (!mark->is_end && name != tracker->window_name) {
        walk_budget_start_era(&tracker->budget);
        tracker->era_began_at = mark->time;
    }
    tracker->window_name = mark->is_end ? tracker->window_name : name;
    tracker->open_windows = MAX(tracker->open_windows + (mark->is_end ? -1 : 1), 0);
    if (tracker->marks.count == MARK_LIMIT)
        memmove(tracker->marks.items, tracker->marks.items + MARK_LIMIT / 2,
                (tracker->marks.count = MARK_LIMIT / 2) * sizeof(uint64_t));
    vector_push(&tracker->marks, MAX(mark->time, tracker->marks.count ? *vector_last(&tracker->marks) : 0));
}

static void forget_idle(struct ahead_tracker *tracker, uint64_t before)
{
    AUTO(vector_free) VECTOR(void *) idle = {0};
    struct walked_thread *thread;
    for (size_t at = 0; (thread = map_next_pointer(&tracker->threads, &at));)
        if (MAX(thread->sampled_at, thread->offered_at) < before)
            vector_push(&idle, thread);
    vector_each (each, &idle) {
        record_progress(tracker, thread = *each, true);
        map_set(&tracker->threads, thread->pid, thread->tid, 0);
        free(thread);
    }
    idle.count = 0;
    struct walked_process *process;
    for (size_t at = 0; (process = map_next_pointer(&tracker->processes, &at));)
        if (process->sampled_at < before)
            vector_push(&idle, process);
    vector_each (each, &idle) {
        map_set(&tracker->processes, (process = *each)->memory.pid, 0, 0);
        walked_process_free(process);
    }
}

void ahead_tracker_tick(struct ahead_tracker *tracker)
{
    if (!tracker)
        return;
    uint64_t now = clock_now();
    struct walked_thread *thread;
    for (size_t at = 0; (thread = map_next_pointer(&tracker->threads, &at));) {
        struct walked_process *process = map_get_pointer(&tracker->processes, thread->pid, 0);
        if (!process || thread->sampled_at + RECENT < now)
            continue;
        move_on(tracker, thread, now);
        progress_read_memory(&thread->progress, walked_process_memory(process), clock_now());
        live_memory_rest(&process->memory);
    }
    forget_idle(tracker, saturating_subtract(now, tracker->processes.count < PROCESS_LIMIT / 2 ? IDLE_LIMIT : RECENT));
}

void ahead_tracker_finish(struct ahead_tracker *tracker)
{
    if (!tracker)
        return;
    forget_idle(tracker, TIME_NEVER);
    AUTO_FREE char *time = string_format("%" PRIu64, tracker->time_spent);
    writer_add_property(tracker->writer, "look-ahead-time", time);
}

void ahead_tracker_free(struct ahead_tracker *tracker)
{
    if (!tracker)
        return;
    forget_idle(tracker, TIME_NEVER);
    look_ahead_free(tracker->look_ahead);
    map_free(&tracker->budget.places);
    map_free(&tracker->names.ids);
    map_free(&tracker->processes);
    map_free(&tracker->threads);
    vector_free(&tracker->marks);
    buffer_free(&tracker->encoded);
    free(tracker);
}
