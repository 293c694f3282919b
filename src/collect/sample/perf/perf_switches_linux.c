#include "collect/sample/perf/perf_switches.h"

#include "base/clock.h"

#define COUNTING_TIME (100 * MILLISECOND)
#define SHORTEST_PAUSE SECOND
/* Samples at switches come in bursts of this length at most, and are then paused until they are within their rate. */
#define SAMPLE_COST (SECOND / 1000)
#define SAMPLE_CREDIT (200 * MILLISECOND)

/* These are switches a second. The stacks of waits need the records, and so are worth more of them. */
enum { RECORD_RATE_LIMIT = 20000, RECORD_RATE_LIMIT_WITH_STACKS = 50000 };

void perf_switches_follow(struct perf_switches *switches, const struct perf_record *record)
{
    struct wait_tracker *tracker = switches->tracker;
    if (record->kind == PERF_SWITCH) {
        enum thread_state off_cpu = record->thread_switch.is_preempted ? THREAD_RUNNABLE : THREAD_BLOCKED;
        switches->switch_count += record->thread_switch.leaves_cpu;
        wait_tracker_switch(tracker, record->pid, record->tid, record->time,
                            record->thread_switch.leaves_cpu ? off_cpu : THREAD_RUNNING);
    } else if (record->kind == PERF_FORK && !switches->setup->is_by_thread) {
        /* Otherwise its first switches are missed, and it would seem to wait for a CPU all that time. */
        wait_tracker_birth(tracker, (uint32_t)record->task.pid, (uint32_t)record->task.tid, record->time);
    } else if (record->kind == PERF_EXIT) {
        wait_tracker_exit(tracker, (uint32_t)record->task.pid, (uint32_t)record->task.tid, record->time);
    } else if (record->kind == PERF_NAME && record->name.is_exec) {
        wait_tracker_exec(tracker, (uint32_t)record->name.thread.pid, record->time);
    }
}

void perf_switches_take_snapshot(struct perf_switches *switches, struct snapshot *snapshot)
{
    uint64_t time = snapshot->sample.time;
    switches->samples_paid_until = MAX(switches->samples_paid_until, time) + SAMPLE_COST;
    wait_tracker_switch_snapshot(switches->tracker, snapshot);
}

static void regulate_records(struct perf_switches *switches, uint64_t horizon)
{
    uint64_t limit = switches->setup->with_stacks ? RECORD_RATE_LIMIT_WITH_STACKS : RECORD_RATE_LIMIT;
    uint64_t elapsed = horizon - switches->counted_since, was_paused = switches->records_paused_at;
    uint64_t count = was_paused ? switches->tracker->turns - switches->turns_before : switches->switch_count;
    double allowed = (double)limit * time_in_seconds(MAX(elapsed, COUNTING_TIME));
    bool pauses = !was_paused && (double)count > allowed;
    if (!pauses && elapsed < (was_paused ? SHORTEST_PAUSE : COUNTING_TIME))
        return;
    if (pauses || (was_paused && (double)count < allowed / 2)) {
        perf_setup_enable(switches->setup, ROLE_SWITCH_RECORDS, !pauses);
        wait_tracker_expect_switches(switches->tracker, !pauses, horizon);
        switches->records_paused_at = pauses ? horizon : 0;
    }
    switches->counted_since = horizon;
    switches->switch_count = 0;
    switches->turns_before = switches->tracker->turns;
}

void perf_switches_regulate(struct perf_switches *switches, uint64_t horizon)
{
    if (!switches->setup->has_switch_records || horizon >= switches->tracker->until)
        return;
    regulate_records(switches, horizon);
    uint64_t debt = saturating_subtract(switches->samples_paid_until, horizon);
    bool pauses =
        switches->records_paused_at || debt > (switches->are_samples_paused ? SAMPLE_CREDIT / 2 : SAMPLE_CREDIT);
    if (pauses != switches->are_samples_paused && switches->setup->has_switch_samples)
        perf_setup_enable(switches->setup, ROLE_SWITCH_SAMPLES, !pauses);
    switches->are_samples_paused = pauses;
}
