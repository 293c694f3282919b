/* The units of one file's DWARF, their entries, and the values of those. See DWARF 5, section 7.5. */
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "capture/dwarf/dwarf_form.h"
#include "capture/dwarf/dwarf_sections.h"

/* Entries nest far less deeply than this in any real program. */
enum { DWARF_NESTING_LIMIT = 500 };

/* What went wrong while reading. A zeroed struct says that nothing did. */
struct dwarf_faults {
    bool is_damaged, lacks_supplement;
    const char *missing_section;
};

struct dwarf_unit {
    struct dwarf_file *file;
    struct dwarf_encoding encoding;
    uint64_t start, root, end; /* These are the offsets of the header, of the first entry, and of what follows. */
    uint64_t abbreviations;
    uint64_t base_address, string_offsets_base, addresses_base, range_lists_base, split_ranges_base;
    uint64_t split_id;                 /* A skeleton and its split unit have the same. */
    const struct dwarf_unit *skeleton; /* A split unit finds its addresses and lines through this. */
};

struct dwarf_file {
    struct dwarf_sections sections;
    struct dwarf_file *supplement; /* This has what dwz moved out of several files. It may be NULL. */
    struct dwarf_faults *faults;   /* All reading notes its faults here. */
    VECTOR(struct dwarf_unit) units;
    struct map abbreviations;
};

/* Reads the headers of all units but type units. The caller has set the first three fields, and zeroed the rest. */
void dwarf_file_open(struct dwarf_file *file);
void dwarf_file_close(struct dwarf_file *file);

/* Returns a cursor at an offset in a section. If there is no such offset, the cursor has failed. */
struct cursor dwarf_file_cursor(const struct dwarf_file *file, enum dwarf_section section, uint64_t offset);

/* These are the attributes that are kept of an entry. */
enum dwarf_attribute {
    ATTRIBUTE_NAME,
    ATTRIBUTE_LINKAGE_NAME,
    ATTRIBUTE_LOW_PC,
    ATTRIBUTE_HIGH_PC,
    ATTRIBUTE_RANGES,
    ATTRIBUTE_ORIGIN, /* This is the abstract origin, or else the specification. */
    ATTRIBUTE_FILE,   /* This and the line are those of the call for an inlined call, or else of the declaration. */
    ATTRIBUTE_LINE,
    ATTRIBUTE_SIBLING,
    ATTRIBUTE_LINE_PROGRAM,
    ATTRIBUTE_FOLDER,
    ATTRIBUTE_STRING_OFFSETS_BASE,
    ATTRIBUTE_ADDRESSES_BASE,
    ATTRIBUTE_RANGE_LISTS_BASE,
    ATTRIBUTE_SPLIT_RANGES_BASE,
    ATTRIBUTE_SPLIT_NAME,
    ATTRIBUTE_SPLIT_ID,
    ATTRIBUTE_COUNT,
};

struct dwarf_entry {
    const struct dwarf_unit *unit;
    uint64_t offset, end;
    uint64_t tag; /* This is 0 for the entry that ends a list of children. */
    bool has_children;
    struct dwarf_value values[ATTRIBUTE_COUNT];
};

bool dwarf_entry_read(const struct dwarf_unit *unit, uint64_t offset, struct dwarf_entry *entry);

/* Replaces an entry with its origin. Returns false, and leaves it as it was, if it has none that can be read. */
bool dwarf_entry_follow_origin(struct dwarf_entry *entry);

/* Returns a string, which points into its section, or NULL. */
const char *dwarf_unit_string(const struct dwarf_unit *unit, struct dwarf_value value);

/* Returns the address that a value holds or refers to, or 0. */
uint64_t dwarf_unit_address(const struct dwarf_unit *unit, struct dwarf_value value);

/* Visits the descendants of an entry in order. Start with that entry, and a depth of 0. */
struct dwarf_walk {
    struct dwarf_entry entry;
    int depth;
};

/* Moves to the next entry, and passes over the present one's children unless told otherwise. */
bool dwarf_walk_next(struct dwarf_walk *walk, bool into_children);
