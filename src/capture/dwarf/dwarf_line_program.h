/*
 * Runs a unit's line program. See DWARF 5, section 6.2. Sequences stay apart, because those of dropped and of folded
 * code lie over others.
 */
#pragma once

#include "base/arena.h"
#include "capture/dwarf/dwarf_file.h"
#include "capture/dwarf/dwarf_spans.h"

struct line_row {
    uint64_t address;
    uint32_t file, line;
};

/* Addresses never fall. Of several rows at one address, the last counts. The very last row only marks the end. */
typedef VECTOR(struct line_row) line_sequence;

struct line_file {
    const char *name;
    uint64_t folder;
    const char *path; /* This is made when it is first needed. */
};

struct line_program {
    const char *build_folder;
    VECTOR(const char *) folders;
    VECTOR(struct line_file) files;
    VECTOR(line_sequence) sequences;
    dwarf_spans spans; /* These are sealed. The value of each is the index of its sequence. */
};

/* Fills a program, zeroed but for its build folder, with the sequences that are in `code`. */
void line_program_read(struct line_program *program, const struct dwarf_unit *unit, uint64_t offset,
                       struct address_range code);

/* Returns the path of a file, interned in the arena, or NULL. It is relative only if the build's folder is. */
const char *line_program_path(struct line_program *program, struct arena *arena, uint64_t file);

void line_program_free(struct line_program *program);
