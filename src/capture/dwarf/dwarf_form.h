/* Reads the values that DWARF is made of. See DWARF 5, sections 7.4 to 7.6. */
#pragma once

#include "base/cursor.h"

struct dwarf_encoding {
    uint16_t version;
    uint8_t address_size, offset_size;
};

struct dwarf_value {
    unsigned form;   /* This is 0 if there is no value. */
    uint64_t number; /* For a string that is stored in place, this is its address in our memory. */
};

int64_t dwarf_read_signed(struct cursor *cursor);

/* Reads a value of any form but DW_FORM_implicit_const. An unknown form fails the cursor. */
struct dwarf_value dwarf_read_value(struct cursor *cursor, struct dwarf_encoding encoding, uint64_t form);

/* Steps over a unit or a line program. Returns a cursor that stands after its length, and ends where it does. */
struct cursor dwarf_take_contribution(struct cursor *section, uint8_t *offset_size);
