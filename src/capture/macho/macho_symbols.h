/* The symbols of a Mach-O file. These are members of its native_format, which says what each does. */
#pragma once

#include "capture/macho/macho_image.h"

void macho_add_symbols(struct native_file *file, const char *path, const char *root, symbol_table *functions);
void macho_add_imports(struct native_file *file, struct arena *arena, symbol_table *functions, symbol_table *slots);
void macho_add_function_ranges(struct native_file *file, symbol_table *ranges);
