/* All of a binary's debug data, in whichever files it is. No descriptor stays open between calls. */
#pragma once

#include "capture/code/native_file.h"
#include "capture/elf/elf_file.h"
#include "recording/line_table.h"

struct debug_data;

/*
 * Returns debug data that the caller frees, and that the binary must outlive. Without `path`, only the binary itself is
 * read. Other files are also looked for under `root`, unless that is NULL.
 */
NEVER_NULL struct debug_data *debug_data_new(const struct elf_file *binary, const char *path, const char *root);

/* These add the symbols that the binary itself lacks. Their names live as long as the debug data. */
void debug_data_add_functions(const struct debug_data *data, symbol_table *functions);
void debug_data_add_variables(const struct debug_data *data, symbol_table *variables);

bool debug_data_has_dwarf(const struct debug_data *data);

/* Copies the files that may be out of reach by the end of the run, as far as the budget allows. */
void debug_data_keep_files(struct debug_data *data, const char *root, struct copy_budget budget);

/* Fetches the debug file if there is no DWARF, and returns true if that worked. It keeps `servers` for dwz's files. */
bool debug_data_fetch(struct debug_data *data, struct debug_servers *servers);

/* These two read the DWARF at the first call, and keep it in memory until debug_data_drop_dwarf. */
void debug_data_add_function_at(struct debug_data *data, uint64_t address, symbol_table *functions);
/* Fills an empty table. Returns NULL, or why it lacks what exists somewhere, as "CAUSE; FIX". The caller frees that. */
char *debug_data_build_lines(struct debug_data *data, const struct stored_function *function, struct line_table *table);

/* The strings of the tables go with it. */
void debug_data_drop_dwarf(struct debug_data *data);

void debug_data_free(struct debug_data *data);
