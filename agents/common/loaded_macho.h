/*
 * Reads a Mach-O image where the loader has put it. `limit` is how many bytes from the header on may be read; for an
 * image that the loader has accepted, it is SIZE_MAX. An image in any other format has no symbols and no sections.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct loaded_macho {
    const char *header;
    size_t limit;
};

/* The name is as C has it, without the underscore that the compiler adds. */
typedef void loaded_symbol_visitor(void *context, const char *name, const void *address);

/* Visits the symbols whose names start with `prefix`, among them the local ones, which dlsym does not find. */
void loaded_macho_visit_symbols(struct loaded_macho image, const char *prefix, loaded_symbol_visitor *visit,
                                void *context);

bool loaded_macho_has_section(struct loaded_macho image, const char *name);
