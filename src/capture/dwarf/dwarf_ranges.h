/* The addresses that an entry covers. See DWARF 5, section 2.17, and DWARF 4's for the older lists. */
#pragma once

#include "capture/dwarf/dwarf_file.h"
#include "capture/dwarf/dwarf_spans.h"

/*
 * Adds a span with `value` for each range of the entry that starts in `code`. Linkers give the code that they dropped
 * an address outside it, such as 0, 1 or -1.
 */
void dwarf_ranges_add(const struct dwarf_entry *entry, struct address_range code, uint64_t value, dwarf_spans *spans);
