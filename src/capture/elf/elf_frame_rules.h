/* An ELF file's unwind tables, .eh_frame and .debug_frame, which libdw interprets. */
#pragma once

#include "base/arena.h"
#include "capture/elf/elf_file.h"
#include "unwind/frame_rule.h"

#include <elfutils/libdw.h>

/* All zeros is tables that have not been opened. */
struct elf_frame_rules {
    bool has_tried_loaded, has_tried_debug;
    Dwarf_CFI *loaded, *debug;
    struct elf_file *debug_holder;
    Dwarf *debug_reader;
};

/* Fills in a rule, whose parts go in `arena`, or returns false. `file` must be the same in every call. */
bool elf_frame_rules_find(struct elf_frame_rules *rules, const struct elf_file *file, uint64_t address,
                          struct arena *arena, struct frame_rule *rule);

void elf_frame_rules_free(struct elf_frame_rules *rules);
