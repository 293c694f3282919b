/* The sections of DWARF that tell of names and lines. */
#pragma once

#include "base/bytes.h"

enum dwarf_section {
    SECTION_INFO,
    SECTION_ABBREV,
    SECTION_STR,
    SECTION_STR_OFFSETS,
    SECTION_ADDR,
    SECTION_RANGES,
    SECTION_RNGLISTS,
    SECTION_LINE,
    SECTION_LINE_STR,
    SECTION_CU_INDEX,
    SECTION_COUNT,
};

/* These are the uncompressed contents. A section that is absent is empty. */
struct dwarf_sections {
    struct bytes of[SECTION_COUNT];
};

static inline const char *dwarf_section_name(enum dwarf_section section)
{
    static const char *const names[SECTION_COUNT] = {
        [SECTION_INFO] = ".debug_info",         [SECTION_ABBREV] = ".debug_abbrev",
        [SECTION_STR] = ".debug_str",           [SECTION_STR_OFFSETS] = ".debug_str_offsets",
        [SECTION_ADDR] = ".debug_addr",         [SECTION_RANGES] = ".debug_ranges",
        [SECTION_RNGLISTS] = ".debug_rnglists", [SECTION_LINE] = ".debug_line",
        [SECTION_LINE_STR] = ".debug_line_str", [SECTION_CU_INDEX] = ".debug_cu_index"};
    return names[section];
}
