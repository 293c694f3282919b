/* The names of addresses outside a piece of code that it may call, jump to or read. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

/* This starts the name of a variable. A call through a variable goes to the address that it holds. */
enum { VARIABLE_MARK = '&' };

void references_add(struct buffer *references, uint64_t address, const char *name);

/* Returns the name of an address, which points into `references`, or NULL. */
const char *references_find(struct bytes references, uint64_t address);

/* Steps through the names. Returns NULL at the end. */
const char *references_next_name(struct cursor *references);
