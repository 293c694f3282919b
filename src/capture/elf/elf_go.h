/* Go's own table of names and lines in an ELF file, however that was linked and stripped. */
#pragma once

#include "capture/code/native_file.h"
#include "capture/elf/elf_file.h"
#include "recording/line_table.h"

struct elf_go;

/* Returns NULL if the file has no Go in it. The caller frees the result, which the file must outlive. */
struct elf_go *elf_go_open(const struct elf_file *file);

/* Adds the functions that have no symbol among `functions` yet. Their names live as long as `go`. */
void elf_go_add_functions(const struct elf_go *go, symbol_table *functions);

/* Fills an empty table if the function is Go's. Returns NULL, or why there are no lines, as "CAUSE; FIX". */
const char *elf_go_build_lines(struct elf_go *go, const struct stored_function *function, struct line_table *table);

/* Works like go_frame_rule. */
bool elf_go_frame_rule(const struct elf_go *go, const struct elf_file *file, uint64_t address, struct arena *arena,
                       struct frame_rule *rule);

void elf_go_free(struct elf_go *go);
