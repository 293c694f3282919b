/* Finds a split unit in a package, a .dwp file. See DWARF 5, section 7.3.5; GNU's version 2 has the same shape. */
#pragma once

#include "capture/dwarf/dwarf_sections.h"

#include <stdbool.h>

/* Narrows the sections of a package to those that the unit's own .dwo file had. Returns false if it is not there. */
bool dwarf_package_narrow(struct dwarf_sections *sections, uint64_t split_id);
