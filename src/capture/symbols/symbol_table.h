/* Named address ranges. Add them in any order, then seal the table, which leaves them sorted and apart. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

struct symbol {
    uint64_t start, end;
    const char *name; /* The table does not own this. It is NULL for a function that only the unwind tables know. */
    bool is_sized;    /* Without a size, `end` is only a limit, and the symbol ends where the next one starts. */
    bool is_local;
    bool has_aliases; /* Sealing found other names for the same function. */
};

typedef VECTOR(struct symbol) symbol_table;

/*
 * Sorts the table and removes overlaps. Of several names for one address, it keeps the one that a programmer would
 * call.
 */
void symbol_table_seal(symbol_table *table);

/* Returns the symbol that holds an address in a sealed table, or NULL. */
const struct symbol *symbol_table_find(const symbol_table *table, uint64_t address);

/* Narrows [*start, *end) to the gap between symbols that holds `address`. */
void symbol_table_clip_to_gap(const symbol_table *table, uint64_t address, uint64_t *start, uint64_t *end);
