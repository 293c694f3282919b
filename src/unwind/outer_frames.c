#include "unwind/outer_frames.h"

#include "base/clock.h"

enum {
    /* If more of the last 64 readings differ, a change is too likely to come between a sample and its reading. */
    CHANGE_LIMIT = 8,
    /*
     * Two changes within a few readings show a path that is about as short as the time between two readings, so that
     * others like it go unseen. One such is allowed for every so many comparisons.
     */
    FLEETING_CHANGES = 7,
    COMPARISONS_PER_FLEETING_PATH = 500,
    REMEMBERED_COMPARISONS = 4096,
    STEADY_COMPARISONS = 16,
    /* A reading is prompt if it follows the sample by less than this part of the time since the reading before. */
    PROMPT_DIVISOR = 5,
};

static void take_reading(struct stack_reading *reading, uint64_t now, const struct unwound_stack *stack)
{
    reading->time = now;
    reading->is_whole = stack->end == STACK_END_WHOLE || stack->end == STACK_END_TOO_DEEP;
    reading->frames.count = 0;
    for (size_t i = stack->certain_count - (stack->certain_count > 0); i < stack->callers.count; i++)
        vector_push(&reading->frames, stack->callers.items[i]);
}

/* Compares what both hold, from the outer end. A reading of another stack, as of another coroutine, never agrees. */
static bool agree(const struct stack_reading *a, const struct stack_reading *b)
{
    size_t common = MIN(a->frames.count, b->frames.count);
    return common && a->is_whole == b->is_whole &&
           memcmp(a->frames.items + a->frames.count - common, b->frames.items + b->frames.count - common,
                  common * sizeof *a->frames.items) == 0;
}

static bool is_steady(const struct outer_frames *outer)
{
    return !outer->changes && outer->comparisons >= STEADY_COMPARISONS;
}

static bool is_restless(const struct outer_frames *outer)
{
    return __builtin_popcountll(outer->changes) > CHANGE_LIMIT ||
           outer->fleeting_paths > outer->comparisons / COMPARISONS_PER_FLEETING_PATH;
}

static void count_comparison(struct outer_frames *outer, bool agrees)
{
    outer->fleeting_paths += !agrees && outer->changes & FLEETING_CHANGES;
    outer->changes = outer->changes << 1 | !agrees;
    if (++outer->comparisons == REMEMBERED_COMPARISONS) {
        outer->comparisons /= 2;
        outer->fleeting_paths /= 2;
    }
}

/* The process has ended, but it had the same outer frames all along. */
static void complete_from_memory(const struct outer_frames *outer, struct unwound_stack *stack)
{
    const struct unwound_frame *frames = outer->latest.frames.items;
    size_t count = outer->latest.frames.count, at = 0;
    if (!is_steady(outer) || is_restless(outer) || !outer->latest.is_whole || !stack->callers.count)
        return;
    while (at < count && memcmp(&frames[at], vector_last(&stack->callers), sizeof *frames) != 0)
        at++;
    if (at < count)
        stack->end = STACK_END_WHOLE;
    while (++at < count)
        vector_push(&stack->callers, frames[at]);
}

void outer_frames_judge(struct outer_frames *outer, uint64_t sample_time, uint64_t now, struct unwound_stack *stack)
{
    if (stack->certain_count == stack->callers.count && stack->end == STACK_END_UNREADABLE) {
        complete_from_memory(outer, stack);
        return;
    }
    /* Of several samples that were taken before the latest reading, all are compared with the reading before that. */
    bool is_first_since_reading = sample_time >= outer->latest.time;
    if (is_first_since_reading) {
        struct stack_reading spare = outer->earlier;
        outer->earlier = outer->latest;
        outer->latest = spare;
    }
    take_reading(&outer->latest, now, stack);
    bool agrees = agree(&outer->earlier, &outer->latest);
    if (is_first_since_reading && outer->earlier.time)
        count_comparison(outer, agrees);
    bool is_prompt = outer->earlier.time && outer->latest.is_whole &&
                     saturating_subtract(now, sample_time) < (now - outer->earlier.time) / PROMPT_DIVISOR;
    if (!is_restless(outer) && (agrees || (is_prompt && !outer->fleeting_paths)))
        return;
    stack->callers.count = stack->certain_count;
    stack->end = STACK_END_CHANGED;
}

bool outer_frames_need_haste(const struct outer_frames *outer)
{
    return !is_steady(outer) && __builtin_popcountll(outer->changes) <= 3 * CHANGE_LIMIT;
}

void outer_frames_free(struct outer_frames *outer)
{
    vector_free(&outer->earlier.frames);
    vector_free(&outer->latest.frames);
}
