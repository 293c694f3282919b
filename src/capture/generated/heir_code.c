#include "capture/generated/heir_code.h"

/* This many take about 30 MiB. */
enum { CELL_LIMIT = 200000 };

bool heir_code_add(struct heir_code *heirs, const struct heir_cell *cell)
{
    const struct heir_cell *last = map_get_pointer(&heirs->latest, cell->address, cell->pid);
    if (heirs->count == CELL_LIMIT || (last && memcmp(last->bytes, cell->bytes, HEIR_CELL_SIZE) == 0))
        return false;
    struct heir_cell *kept = arena_copy(&heirs->arena, cell, sizeof *cell);
    kept->earlier = map_get_pointer(&heirs->latest, cell->address, 0);
    map_set_pointer(&heirs->latest, cell->address, 0, kept);
    map_set_pointer(&heirs->latest, cell->address, cell->pid, kept);
    heirs->count++;
    return true;
}

void heir_cell_compare(const struct heir_cell *cell, const struct code_record *code, const uint8_t *bytes,
                       struct writer *writer)
{
    uint64_t start = MAX(cell->address, code->address);
    uint64_t end = MIN(cell->address + HEIR_CELL_SIZE, code->address + code->size);
    if (start < end && memcmp(cell->bytes + (start - cell->address), bytes + (start - code->address), end - start) != 0)
        writer_add(writer, &(struct record){.type = RECORD_MAPPING,
                                            .mapping = {.time = cell->time,
                                                        .pid = cell->pid,
                                                        .address = start,
                                                        .size = end - start,
                                                        .file_offset = code->id,
                                                        .path = NOT_INHERITED_PATH}});
}

void heir_code_compare(const struct heir_code *heirs, const struct code_record *code, const uint8_t *bytes,
                       struct writer *writer)
{
    uint64_t last = (code->address + code->size - 1) / HEIR_CELL_SIZE;
    for (uint64_t number = code->address / HEIR_CELL_SIZE; heirs->count && number <= last; number++)
        for (const struct heir_cell *cell = map_get_pointer(&heirs->latest, number * HEIR_CELL_SIZE, 0); cell;
             cell = cell->earlier)
            heir_cell_compare(cell, code, bytes, writer);
}

void heir_code_free(struct heir_code *heirs)
{
    map_free(&heirs->latest);
    arena_free(&heirs->arena);
}
