/* Who calls a region: its samples grouped by the few callers that lead back to the program's own code. */
#pragma once

#include "analyze/report/report.h"

enum { CHAIN_LIMIT = 3 };

struct chain_link {
    const char *method, *file;
    uint32_t line;
    const struct code *code;
    bool follows_gap; /* Callers between the link before and this one are left out. */
};

/* Innermost first. One with no links holds the samples that have no known caller. */
struct caller_chain {
    struct chain_link links[CHAIN_LIMIT];
    size_t link_count;
    struct tally *tally;
    size_t event_count, order;
};

typedef VECTOR(struct caller_chain) chain_list;

/* Hottest first; every sample that has a stack is in one. Empty without stacks. The caller frees it. */
chain_list callers_find(const struct report *report, const struct region *region);
