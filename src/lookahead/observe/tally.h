/* A walk's tallies are vectors in the order of first sight. A site or a block remembers where its own last was. */
#pragma once

#include "lookahead/walk/walker.h"
#include "recording/observations.h"

/* Finds or adds the tally whose field `owner` is `wanted`. `hint` is the remembered index. */
#define tally_for(tallies, owner, wanted, hint)                                                                        \
    ({                                                                                                                 \
        if ((hint) >= (tallies)->count || (tallies)->items[hint].owner != (wanted)) {                                  \
            (hint) = (uint32_t)(tallies)->count;                                                                       \
            vector_push(tallies, {.owner = (wanted)});                                                                 \
        }                                                                                                              \
        &(tallies)->items[hint];                                                                                       \
    })

/* Returns the event that an origin names, or NULL if that is not in the slice. */
static inline const struct walk_event *slice_event(const struct walk_slice *slice, uint32_t origin)
{
    return origin - slice->first_number < slice->event_count ? &slice->events[origin - slice->first_number] : NULL;
}

/* Figures are kept only of code that a report may list. */
static inline bool is_worth_keeping(const struct walk_space *space, uint64_t address)
{
    return space->is_sampled(space->memory.context, address, SAMPLED_AROUND);
}

/* Orders numbers, and so also rows by the address that they start with. */
static inline int by_address(const void *left, const void *right)
{
    ORDER_BY(*(const uint64_t *)left, *(const uint64_t *)right);
    return 0;
}

static inline uint64_t mixed_bits(uint64_t bits)
{
    bits *= 0x9e3779b97f4a7c15U;
    return (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
}
