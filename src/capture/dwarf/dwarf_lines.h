/* One function's lines and inline chains, from DWARF. */
#pragma once

#include "capture/dwarf/dwarf_index.h"
#include "recording/line_table.h"

/* What kept a table from being whole. */
struct dwarf_shortfall {
    struct dwarf_faults faults;
    const char *split_problem;
    bool is_folded; /* Several functions share this code, and their lines cannot be told apart. */
};

struct code_symbol {
    struct address_range range;
    struct method_name name;
    bool has_aliases; /* Other symbols name the same code, as they do once a linker has folded functions. */
};

/*
 * Fills an empty table for the code of a symbol. Its strings live as long as the index and the symbol's name. The
 * outermost frame has that name, unless the lines are those of another function that was folded into the same code.
 */
struct dwarf_shortfall dwarf_lines_build(struct dwarf_index *index, const struct code_symbol *symbol,
                                         struct line_table *table);
