/* For a demangler that gives only whole declarations, such as "int ns::f<int>(char) const". */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

/* Without the return type, and unless `with_parameters`, without all that follows the name. */
NEVER_NULL char *cxx_declaration_trim(const char *declaration, bool with_parameters);
