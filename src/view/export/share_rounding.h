/* Shares a whole number out among items by their weights, so that sums of many items follow their weights too. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

struct weighted_item {
    double weight;
    uint64_t own_count; /* All items keep these if that leaves every possible sum within 1 of its share. */
    uint32_t group;
};

/*
 * Returns a count for each item, for the caller to free. The counts add up to `total`. That of an item, of a group, and
 * of all the items up to any one is within 1 of its exact share. Any other sum is as likely to be high as low.
 */
NEVER_NULL uint64_t *shares_round(const struct weighted_item *items, size_t count, size_t group_count, uint64_t total);
