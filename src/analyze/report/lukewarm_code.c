#include "analyze/report/lukewarm_code.h"

#include "recording/tier_layout.h"

/*
 * Examining takes time by the byte, and the largest budget takes about a tenth of a second. Beyond the smallest, bytes
 * are spent only in proportion to the share of the samples that they explain.
 */
#define SMALLEST_BUDGET (64 << 10)
#define LARGEST_BUDGET (512 << 10)
#define BYTES_FOR_A_PERCENT (20 << 10)

/* Where cold code has less than this in all, its totals would be noise. */
#define SMALLEST_COLD_SHARE 0.02

struct candidate {
    const struct code *code;
    double weight_per_byte;
};

static int densest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    ORDER_BY(b->weight_per_byte, a->weight_per_byte);
    ORDER_BY(a->code->number, b->code->number);
    return 0;
}

/* C1's profiling tiers are recorded without the bytecodes and layouts that name fields and classes. */
static bool can_have_subjects(const struct code *code)
{
    return code->bytes.size && !code->missing &&
           (code->producer == PRODUCER_C2 || (code->producer == PRODUCER_C1 && tier_is_final(code->tier)));
}

bool *lukewarm_code_find(const struct profile *profile, double hot_share)
{
    bool *is_chosen = memory_zeroed(profile->codes.count, sizeof *is_chosen);
    double total = profile->events.count ? (double)profile->events.items->total.weight : 0, cold = 0;
    AUTO(vector_free) VECTOR(struct candidate) candidates = {0};
    vector_each (code, &profile->codes) {
        double weight = can_have_subjects(*code) ? (double)code_first_tally(*code).weight : 0;
        if (weight > 0 && weight < hot_share * total) {
            vector_push(&candidates, {.code = *code, .weight_per_byte = weight / (double)(*code)->bytes.size});
            cold += weight;
        }
    }
    if (cold < SMALLEST_COLD_SHARE * total)
        return is_chosen;
    vector_sort(&candidates, densest_first);
    double bytes = 0, explained = 0;
    vector_each (candidate, &candidates) {
        bytes += (double)candidate->code->bytes.size;
        explained += candidate->weight_per_byte * (double)candidate->code->bytes.size;
        if (bytes > MIN(MAX(100 * explained / total * BYTES_FOR_A_PERCENT, SMALLEST_BUDGET), LARGEST_BUDGET))
            break;
        is_chosen[candidate->code->number] = true;
    }
    return is_chosen;
}
