#include "profile/model/walk_ratio.h"

#include <math.h>
#include <stdbool.h>

enum { FEWEST_WALKS = 3, FEWEST_OF_WHOLE_STEPS = 2 };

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

void walk_ratio_add_whole(struct walk_ratio *ratio, const struct walk_record *walk, double whole)
{
    add_whole(&ratio->even, walk_weight(walk->instructions) * whole);
    if (walk->has_whole_steps)
        add_whole(&ratio->of_whole_steps, whole);
}

void walk_ratio_add_part(struct walk_ratio *ratio, const struct walk_record *walk, double part, double whole)
{
    add_part(&ratio->even, walk_weight(walk->instructions) * part, walk_weight(walk->instructions) * whole);
    if (walk->has_whole_steps)
        add_part(&ratio->of_whole_steps, part, whole);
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
 * Short walks through sorted data each see one outcome. Those that cover whole steps of an outer loop see the whole
 * pattern, and are much the better; but steps may differ too, so the short ones must not contradict them.
 */
struct measured_ratio walk_ratio_estimate(const struct walk_ratio *parts, const struct walk_ratio *wholes)
{
    struct measured_ratio all = estimate_from(&parts->even, &wholes->even, FEWEST_WALKS);
    struct measured_ratio of_steps =
        estimate_from(&parts->of_whole_steps, &wholes->of_whole_steps, FEWEST_OF_WHOLE_STEPS);
    bool sees_pattern = of_steps.value > ONE_SIDED && fabs(of_steps.value - 1) > ONE_SIDED;
    return sees_pattern && of_steps.error < all.error && fabs(of_steps.value - all.value) <= AGREEMENT * all.error
               ? of_steps
               : all;
}
