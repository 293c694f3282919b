/* Takes DWARF's sections from an ELF file, and unpacks those that are compressed. */
#pragma once

#include "capture/dwarf/dwarf_sections.h"
#include "capture/dwarf/dwarf_spans.h"
#include "capture/elf/elf_file.h"

#define SUPPLEMENT_LINK ".debug_sup"
#define GNU_SUPPLEMENT_LINK ".gnu_debugaltlink"

struct debug_sections {
    struct dwarf_sections dwarf;
    const char *unreadable; /* This names a section that is there, but cut short or not to be unpacked. */
    VECTOR(void *) blocks;
};

enum section_family { SECTIONS_LINKED, SECTIONS_SPLIT };

bool debug_sections_have(const struct elf_file *file, enum dwarf_section section);

/* Returns sections that the caller frees. They may point into the file, which must outlive them. */
struct debug_sections debug_sections_read(const struct elf_file *file, enum section_family family);

/* Returns the contents of any one section. If they had to be unpacked, `sections` owns them. */
struct bytes debug_sections_read_other(struct debug_sections *sections, const struct elf_file *file, const char *name);

/* Has libelf read all that tells of names and lines, so that none of it needs the file's descriptor any more. */
void debug_sections_preload(const struct elf_file *file);

/* Returns the range from the first to the last section of code. A debug file has their headers, too. */
struct address_range debug_sections_code_range(const struct elf_file *file);

void debug_sections_free(struct debug_sections *sections);
