/* Pairs the begins and ends of one name's marks into windows. Windows that nest or overlap count as one. */
#pragma once

#include "recording/record.h"

/* All zeros is the state before the first mark. The last two fields describe the open window, or else the last one. */
struct mark_pairing {
    uint64_t depth; /* A window is open while this is above 0. */
    uint64_t start, operations;
};

enum mark_effect {
    MARK_OPENS_WINDOW,
    MARK_CLOSES_WINDOW,
    MARK_IS_NESTED,    /* It lies inside a window that stays open. */
    MARK_IS_STRAY_END, /* No window was open, so it is ignored. */
};

/* Takes the next mark of the name. */
enum mark_effect mark_pairing_add(struct mark_pairing *pairing, const struct mark_record *mark);
