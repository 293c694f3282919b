/*
 * A ratio that walks have measured, such as that of a branch's taken outcomes to all. Counts within one walk are not
 * independent, so its error comes from how much the walks differ.
 */
#pragma once

#include "recording/observations.h"
#include "recording/record.h"

/* All zeros has seen nothing. */
struct walk_ratio {
    /* The first has all walks, each with the same weight. The second has those of whole steps, by their length. */
    struct ratio_sums {
        double walks, parts, wholes, part_squares, whole_squares, products;
    } even, of_whole_steps;
};

struct measured_ratio {
    double value, error; /* The error is a standard error. Both are NAN if there are too few walks. */
};

/* Returns the weight by which a walk of this length counts as much as a short one. */
double walk_weight(uint64_t instructions);

/* Every walk that saw the whole adds to both: first to the whole, and then, unless that is 0, to the part. */
void walk_ratio_add_whole(struct walk_ratio *ratio, const struct walk_record *walk, double whole);
void walk_ratio_add_part(struct walk_ratio *ratio, const struct walk_record *walk, double part, double whole);

/* `wholes` may be another ratio that has the same wholes, so that only one of them needs to be told of those. */
struct measured_ratio walk_ratio_estimate(const struct walk_ratio *parts, const struct walk_ratio *wholes);
