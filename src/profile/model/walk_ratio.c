#include "profile/model/walk_ratio.h"

#include <math.h>
#include <stdbool.h>

enum { SHORT_WALK = 12000, LONG_WALK = 100000, FEWEST_WALKS = 3, FEWEST_LONG_WALKS = 2 };

#define ONE_SIDED 0.01
#define AGREEMENT 3.0

double walk_weight(uint64_t instructions)
{
    return instructions > SHORT_WALK ? (double)SHORT_WALK / (double)instructions : 1;
}

static void add_whole(struct ratio_sums *sums, double whole)
{
    sums->walks++;
    sums->wholes += whole;
    sums->whole_squares += whole * whole;
}

static void add_part(struct ratio_sums *sums, double part, double whole)
{
    sums->parts += part;
    sums->part_squares += part * part;
    sums->products += part * whole;
}

void walk_ratio_add_whole(struct walk_ratio *ratio, uint64_t instructions, double whole)
{
    add_whole(&ratio->even, walk_weight(instructions) * whole);
    if (instructions >= LONG_WALK)
        add_whole(&ratio->long_walks, whole);
}

void walk_ratio_add_part(struct walk_ratio *ratio, uint64_t instructions, double part, double whole)
{
    add_part(&ratio->even, walk_weight(instructions) * part, walk_weight(instructions) * whole);
    if (instructions >= LONG_WALK)
        add_part(&ratio->long_walks, part, whole);
}

/* The spread of a few walks is itself uncertain, for which the error is widened much as Student's t would. */
static struct measured_ratio estimate_from(const struct ratio_sums *parts, const struct ratio_sums *wholes,
                                           double fewest)
{
    if (wholes->walks < fewest || !(wholes->wholes > 0))
        return (struct measured_ratio){.value = NAN, .error = NAN};
    double value = parts->parts / wholes->wholes, walks = wholes->walks;
    double residuals = parts->part_squares - 2 * value * parts->products + value * value * wholes->whole_squares;
    return (struct measured_ratio){.value = value,
                                   .error = sqrt(fmax(residuals, 0) * walks / (walks - 1)) / wholes->wholes *
                                            (1 + 1 / (walks - 1))};
}

/*
 * Short walks through sorted data each see one outcome. Long ones may see the whole pattern, and are then much the
 * better; but a few of them may as well all lie in one phase, so the short ones must not contradict them.
 */
struct measured_ratio walk_ratio_estimate(const struct walk_ratio *parts, const struct walk_ratio *wholes)
{
    struct measured_ratio all = estimate_from(&parts->even, &wholes->even, FEWEST_WALKS);
    struct measured_ratio of_long = estimate_from(&parts->long_walks, &wholes->long_walks, FEWEST_LONG_WALKS);
    bool sees_pattern = of_long.value > ONE_SIDED && fabs(of_long.value - 1) > ONE_SIDED;
    return sees_pattern && of_long.error < all.error && fabs(of_long.value - all.value) <= AGREEMENT * all.error
               ? of_long
               : all;
}
