/* Reads the ELF notes of the running program from its memory. */
#pragma once

#include <stddef.h>

/* Returns the contents of the first note of this name, which are *size bytes long, or NULL. */
const void *program_notes_find(const char *name, size_t *size);
