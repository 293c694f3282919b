/* One function's lines and inline chains, from DWARF. */
#pragma once

#include "capture/elf/dwarf_index.h"
#include "recording/writer.h"

/* Stores the table for the code at [start, end), if there is one. Its outermost frame is `name`, like its symbol. */
void dwarf_lines_store(struct dwarf_index *index, struct writer *writer, uint64_t code, uint64_t start, uint64_t end,
                       struct method_name name);
