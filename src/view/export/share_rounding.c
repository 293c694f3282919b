/*
 * The shares are fixed-point numbers, and lose one fraction bit at a time, the lowest first. Each share that has the
 * bit is paired with a neighbour and with a share of its group. The pairs form rings, and along a ring the shares go up
 * and down in turn, so that every pair keeps its sum.
 */
#include "view/export/share_rounding.h"

#include "base/map.h"

#include <math.h>
#include <stdbool.h>

enum { FRACTION_BITS = 24 };

#define NO_ITEM UINT32_MAX

struct partners {
    uint32_t neighbour, in_group;
};

struct rounding {
    const struct weighted_item *items;
    size_t count, group_count;
    uint64_t *shares;
    struct partners *partners;
    uint32_t *waiting; /* Each group has at most one item that has no partner yet. */
};

/* The shares are differences of a running sum, so that they add up exactly. */
static void set_exact_shares(struct rounding *rounding, uint64_t total)
{
    double total_weight = 0, weight_so_far = 0;
    for (size_t i = 0; i < rounding->count; i++)
        total_weight += rounding->items[i].weight;
    uint64_t whole = total << FRACTION_BITS, given = 0;
    for (size_t i = 0; i < rounding->count; i++) {
        weight_so_far += rounding->items[i].weight;
        uint64_t sum =
            weight_so_far < total_weight ? (uint64_t)round(weight_so_far / total_weight * (double)whole) : whole;
        rounding->shares[i] = MIN(sum, whole) - given;
        given += rounding->shares[i];
    }
}

static bool own_counts_fit(const struct rounding *rounding)
{
    uint64_t surplus = 0, shortfall = 0;
    for (size_t i = 0; i < rounding->count; i++) {
        uint64_t own = rounding->items[i].own_count << FRACTION_BITS, share = rounding->shares[i];
        surplus += own - MIN(own, share);
        shortfall += share - MIN(own, share);
    }
    return surplus == shortfall && surplus >> FRACTION_BITS == 0;
}

/* Returns the item that was waiting, or lets this one wait and returns NO_ITEM. */
static uint32_t meet(uint32_t *waiting, uint32_t item)
{
    uint32_t partner = *waiting;
    *waiting = partner == NO_ITEM ? item : NO_ITEM;
    return partner;
}

static void pair_in_group(struct rounding *rounding, uint32_t *waiting, uint32_t item)
{
    uint32_t partner = meet(waiting, item);
    if (partner == NO_ITEM)
        return;
    rounding->partners[item].in_group = partner;
    rounding->partners[partner].in_group = item;
}

/* The sum has no such bit, so an even number of shares have it, and none is left alone. */
static void pair_up(struct rounding *rounding, uint64_t bit)
{
    uint32_t last = NO_ITEM, left_over = NO_ITEM;
    for (size_t group = 0; group < rounding->group_count; group++)
        rounding->waiting[group] = NO_ITEM;
    for (uint32_t item = 0; item < rounding->count; item++) {
        if (!(rounding->shares[item] & bit))
            continue;
        pair_in_group(rounding, &rounding->waiting[rounding->items[item].group], item);
        uint32_t neighbour = meet(&last, item);
        if (neighbour == NO_ITEM)
            continue;
        rounding->partners[item].neighbour = neighbour;
        rounding->partners[neighbour].neighbour = item;
    }
    for (size_t group = 0; group < rounding->group_count; group++)
        if (rounding->waiting[group] != NO_ITEM)
            pair_in_group(rounding, &left_over, rounding->waiting[group]);
}

static void round_ring(struct rounding *rounding, uint32_t first, uint64_t bit)
{
    /* A fixed direction would favour one side of a pattern that repeats. */
    const uint64_t seed[] = {first, bit};
    uint64_t step = hash_bytes(seed, sizeof seed) >> 32 & 1 ? bit : -bit;
    for (uint32_t item = first; rounding->shares[item] & bit;) {
        uint32_t neighbour = rounding->partners[item].neighbour;
        rounding->shares[item] += step;
        rounding->shares[neighbour] -= step;
        item = rounding->partners[neighbour].in_group;
    }
}

uint64_t *shares_round(const struct weighted_item *items, size_t count, size_t group_count, uint64_t total)
{
    AUTO_FREE struct partners *partners = memory_zeroed(count, sizeof *partners);
    AUTO_FREE uint32_t *waiting = memory_zeroed(group_count, sizeof *waiting);
    struct rounding rounding = {.items = items,
                                .count = count,
                                .group_count = group_count,
                                .shares = memory_zeroed(count, sizeof *rounding.shares),
                                .partners = partners,
                                .waiting = waiting};
    set_exact_shares(&rounding, total);
    if (own_counts_fit(&rounding)) {
        for (size_t i = 0; i < count; i++)
            rounding.shares[i] = items[i].own_count;
        return rounding.shares;
    }
    for (uint64_t bit = 1; bit >> FRACTION_BITS == 0; bit <<= 1) {
        pair_up(&rounding, bit);
        for (uint32_t item = 0; item < count; item++)
            if (rounding.shares[item] & bit)
                round_ring(&rounding, item, bit);
    }
    for (size_t i = 0; i < count; i++)
        rounding.shares[i] >>= FRACTION_BITS;
    return rounding.shares;
}
