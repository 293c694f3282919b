/* Address ranges that may overlap, as those of folded or duplicated code do. Add them, seal the list, and search it. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

struct address_range {
    uint64_t start, end;
};

struct dwarf_span {
    struct address_range range;
    uint64_t value;
    uint64_t reach; /* Sealing sets this to the highest end so far. */
};

typedef VECTOR(struct dwarf_span) dwarf_spans;

static inline bool address_range_holds(struct address_range range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

void dwarf_spans_seal(dwarf_spans *spans);

/* Returns the spans that overlap a range, ordered by start and then by value. The caller frees them. */
dwarf_spans dwarf_spans_overlapping(const dwarf_spans *spans, struct address_range range);
