#include "analyze/summaries/durations.h"

#include "base/memory.h"

enum { STEP_BITS = 8, STEPS = 1 << STEP_BITS };

static int step_shift(int octave)
{
    return MAX(octave - STEP_BITS, 0);
}

void durations_add(struct durations *durations, uint64_t time)
{
    int octave = 63 - __builtin_clzll(time | 1);
    if (!durations->steps[octave])
        durations->steps[octave] = memory_zeroed(STEPS, sizeof(uint64_t));
    durations->steps[octave][(time - durations_octave_start(octave)) >> step_shift(octave)]++;
    durations->in_octave[octave]++;
    durations->shortest = durations->count++ ? MIN(durations->shortest, time) : time;
    durations->longest = MAX(durations->longest, time);
    durations->total += time;
}

uint64_t durations_percentile(const struct durations *durations, unsigned percent)
{
    uint64_t rank = (durations->count * percent + 99) / 100, seen = 0;
    for (int octave = 0; octave < DURATION_OCTAVES && rank < durations->count; octave++) {
        for (uint64_t step = 0; durations->steps[octave] && step < STEPS; step++) {
            seen += durations->steps[octave][step];
            uint64_t middle = durations_octave_start(octave) + ((2 * step + 1) << step_shift(octave)) / 2;
            if (seen >= rank)
                return MIN(MAX(middle, durations->shortest), durations->longest);
        }
    }
    return durations->longest;
}

void durations_free(struct durations *durations)
{
    for (int octave = 0; octave < DURATION_OCTAVES; octave++)
        free(durations->steps[octave]);
}
