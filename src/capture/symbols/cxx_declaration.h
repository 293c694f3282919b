/* Trims the output of a demangler that gives only whole declarations, such as "int ns::f<int>(char) const". */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

/*
 * Returns a copy without the return type, which the caller frees. Unless `with_parameters` is set, it ends with the
 * name.
 */
NEVER_NULL char *cxx_declaration_trim(const char *declaration, bool with_parameters);
