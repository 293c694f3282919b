/* One function's lines and inline chains, from Go's own table. */
#pragma once

#include "capture/go/go_table.h"
#include "capture/symbols/demangle.h"
#include "recording/line_table.h"

/* Returns the address from which the offsets of inline trees count, or 0 if none of the module's candidates fits. */
uint64_t go_lines_find_tree_base(const struct go_table *table);

/*
 * Fills an empty table for the code at [start, end), if that is Go's. Its outermost frame is `name`, and its other
 * strings point into Go's table. Returns false, with no lines, if that is damaged.
 */
bool go_lines_build(const struct go_table *table, uint64_t tree_base, uint64_t start, uint64_t end,
                    struct method_name name, struct line_table *lines);
