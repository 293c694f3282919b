/* Finds the unit, the entry and the line rows of a function. Units are read when they are first needed. */
#pragma once

#include "capture/dwarf/dwarf_line_program.h"
#include "capture/dwarf/dwarf_names.h"

/* What a skeleton unit says of the file that has its entries. Either string may be NULL. */
struct split_reference {
    const char *name, *build_folder;
    uint64_t id;
};

struct dwarf_source {
    struct dwarf_sections sections;
    const struct dwarf_sections *supplement; /* This may be NULL. */
    struct address_range code;               /* All code that the linker kept lies in here. */
    /* Gives the sections that have a split unit, and returns NULL. Otherwise returns why not, as "CAUSE; FIX". */
    const char *(*find_split)(void *context, struct split_reference reference, struct dwarf_sections *sections);
    void *context;
};

struct dwarf_index;

/* Returns an index that the caller frees. All sections must outlive it. */
NEVER_NULL struct dwarf_index *dwarf_index_new(const struct dwarf_source *source);

struct dwarf_function {
    struct line_program *lines; /* This is NULL if no unit covers the function. */
    bool has_entry;             /* Assembly code has lines and no entries, and so may code that inlines nothing. */
    struct dwarf_entry entry;
    struct address_range range; /* This is the entry's range that the function is in. */
    bool is_named_alike;        /* The entry has the name that was asked for. */
    const char *split_problem;  /* This says why the unit's entries could not be found. */
};

/* Finds the function that a symbol covers. Where several were folded into one, it prefers that of the symbol's name. */
struct dwarf_function dwarf_index_find(struct dwarf_index *index, struct address_range range, struct method_name name);

/* Finds the function that an address is in, for code without a symbol. */
struct dwarf_function dwarf_index_find_at(struct dwarf_index *index, uint64_t address);

/* Returns the path of the file in an entry's ATTRIBUTE_FILE, or NULL. It lives as long as the index. */
const char *dwarf_index_file_of(struct dwarf_index *index, const struct dwarf_entry *entry);

/* The index owns these. The faults are those met since the last search began, and in what that search relies on. */
NEVER_NULL struct dwarf_names *dwarf_index_names(struct dwarf_index *index);
struct dwarf_faults dwarf_index_faults(const struct dwarf_index *index);

void dwarf_index_free(struct dwarf_index *index);
DEFINE_AUTO_POINTER(struct dwarf_index, dwarf_index_free)

/* Tells whether these sections of a .dwo file have the split unit of this id. */
bool dwarf_sections_have_split(const struct dwarf_sections *sections, uint64_t id);
