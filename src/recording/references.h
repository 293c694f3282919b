/* The names of addresses outside a piece of code that it may call, jump to or read. */
#pragma once

#include "base/buffer.h"

/* Starts the name of a variable. A call through one goes to whatever it holds, and not to it. */
enum { VARIABLE_MARK = '&' };

void references_add(struct buffer *references, uint64_t address, const char *name);

/* The name, in place, or NULL. */
const char *references_find(struct bytes references, uint64_t address);
