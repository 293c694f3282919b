#include "profile/select/jit_selection.h"

#include "base/clock.h"

void jit_decisions_select(struct profile *profile, const struct loaded_recording *recording, const window_list *windows,
                          uint64_t last_sample)
{
    uint64_t start = saturating_add(recording->start, recording->delay);
    uint64_t end = recording->end ? recording->end : last_sample;
    vector_each (record, &recording->deoptimisations) {
        if (record->time < start || (recording->end && record->time > recording->end) ||
            !windows_hold(windows, record->time))
            continue;
        struct deoptimisation selected = {.record = *record,
                                          .runtime = map_get_pointer(&recording->runtimes_by_pid, record->pid, 0),
                                          .recording = profile->recording_count};
        selected.time_left =
            windows_overlap(windows, (struct window){.start = record->time, .end = MAX(end, record->time)});
        selected.record.time -= recording->start;
        vector_push(&profile->jit.deoptimisations, selected);
    }
    vector_each (record, &recording->refusals)
        vector_push(&profile->jit.refusals,
                    {.record = *record, .runtime = map_get_pointer(&recording->runtimes_by_pid, record->pid, 0)});
}
