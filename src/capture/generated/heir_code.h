/*
 * What forked children had in memory where they were sampled. A perf map does not say whether its code was there before
 * a fork, and a child may overwrite code, so only the bytes tell whether a child runs its ancestor's code.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "recording/inherited_code.h"
#include "recording/writer.h"

struct heir_cell {
    uint64_t address, time;
    uint32_t pid;
    uint8_t bytes[HEIR_CELL_SIZE];
    const struct heir_cell *earlier; /* This leads to the other cells with that address. */
};

/* Each ancestor has one of these, since its code may be described after the children have gone. All zeros is empty. */
struct heir_code {
    struct map latest; /* This gives the latest cell by address and pid. Pid 0 gives that of any child. */
    size_t count;
    struct arena arena;
};

/* Copies a cell. Returns false if the child's last one there had the same bytes, or if too many are kept. */
bool heir_code_add(struct heir_code *heirs, const struct heir_cell *cell);

/* Writes to the recording that the child does not have this stored code in the cell, if their bytes differ. */
void heir_cell_compare(const struct heir_cell *cell, const struct code_record *code, const uint8_t *bytes,
                       struct writer *writer);

/* Does the same for all the cells that the code overlaps. */
void heir_code_compare(const struct heir_code *heirs, const struct code_record *code, const uint8_t *bytes,
                       struct writer *writer);

void heir_code_free(struct heir_code *heirs);
