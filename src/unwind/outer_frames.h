/*
 * Judges the callers that lie beyond a snapshot's copy of the stack, and so were read after the sample was taken. They
 * count if readings before and after the sample agree, or if the thread seldom changes them and the reading was prompt.
 */
#pragma once

#include "unwind/unwinder.h"

struct stack_reading {
    uint64_t time;
    VECTOR(struct unwound_frame) frames; /* They begin with the last certain frame, if there is one. */
    bool is_whole;
};

/* What is known of one thread. All zeros is nothing. */
struct outer_frames {
    struct stack_reading earlier, latest;
    uint64_t changes; /* This has a bit for each of the last comparisons, which is set if the frames had changed. */
    uint64_t comparisons, fleeting_paths;
};

/* Takes a walk that went beyond its snapshot, and was made at `now`. Cuts it short if it cannot be trusted. */
void outer_frames_judge(struct outer_frames *outer, uint64_t sample_time, uint64_t now, struct unwound_stack *stack);

/* Tells whether the thread's next walks should follow their samples at once. */
bool outer_frames_need_haste(const struct outer_frames *outer);

void outer_frames_free(struct outer_frames *outer);
