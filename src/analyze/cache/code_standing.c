#include "analyze/cache/code_standing.h"

#include "profile/model/library_role.h"

/* However long the run, this many samples may be most of what a filter leaves, and enough for a finding. */
#define ALWAYS_EXAMINED_SAMPLES 15.0
#define HOT_SHARE 0.003
/* A runtime's own functions are large and seldom read, and their names tell what their time is for. */
#define RUNTIME_FACTOR 3
#define HOT_SHARE_OF_RUNTIME 0.02

static double share_of(const struct profile *profile, struct tally sum)
{
    return sum.weight ? (double)sum.weight / (double)profile->events.items->total.weight : 0;
}

static bool reaches_the_bar(const struct profile *profile, const struct code *code, struct tally sum)
{
    double times_the_least =
        MAX(share_of(profile, sum) / SMALLEST_EXAMINED_SHARE, (double)sum.samples / ALWAYS_EXAMINED_SAMPLES);
    return sum.weight &&
           (times_the_least >= RUNTIME_FACTOR || (times_the_least >= 1 && library_role_of(code) != LIBRARY_RUNTIME));
}

bool is_always_examined(const struct profile *profile, const struct code *code)
{
    return reaches_the_bar(profile, code, code_first_tally(code));
}

double smallest_examined_share(double threshold)
{
    return MIN(SMALLEST_EXAMINED_SHARE, threshold / 200);
}

bool is_examined_for_threshold(const struct profile *profile, const struct code *code, double threshold)
{
    /* Code that can have a listed region is examined, even a runtime's own. A very low threshold asks for more. */
    double lowered = smallest_examined_share(threshold);
    double asked_for = lowered < SMALLEST_EXAMINED_SHARE ? lowered : threshold / 100;
    struct tally sum = code_first_tally(code);
    return share_of(profile, sum) >= asked_for || reaches_the_bar(profile, code, sum);
}

bool is_hot_code(const struct profile *profile, const struct code *code)
{
    double share = code->missing ? 0 : share_of(profile, code_first_tally(code));
    return share >= HOT_SHARE_OF_RUNTIME || (share >= HOT_SHARE && library_role_of(code) != LIBRARY_RUNTIME);
}
