/*
 * The table by which Go's runtime names its own functions and lines, "pclntab". No stripping removes it. This reads
 * that of Go 1.18 and later; the layout is that of the runtime's symtab.go.
 */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

#include <stdbool.h>

/* Appends what the program holds at these addresses. */
struct go_reader {
    bool (*read)(const void *context, uint64_t address, size_t size, struct buffer *out);
    const void *context;
};

/* Where the runtime's record of a module says that its parts are. */
struct go_module {
    uint64_t table, table_size, text, text_end;
    /* The inline trees lie at offsets from one of these. Which field has it changes with the version. */
    uint64_t tree_bases[12];
};

/* Finds that record in writable data, whose pointers have been relocated. */
bool go_module_find(struct bytes data, size_t word_size, struct go_reader reader, struct go_module *module);

struct go_table {
    struct go_module module;
    struct go_reader reader;
    struct buffer contents;
    bool has_start_lines; /* Go 1.20 added these, and made the nodes of inline trees shorter. */
    uint8_t instruction_size;
    uint64_t function_count;
    struct bytes names, units, files, runs, functions;
};

enum go_opening { GO_OPENED, GO_UNKNOWN_VERSION, GO_DAMAGED };

/* Reads the table. The caller frees it, whatever the result. */
enum go_opening go_table_open(struct go_table *table, const struct go_module *module, struct go_reader reader);

void go_table_free(struct go_table *table);

struct go_function {
    uint64_t start, end;
    const char *name;
    uint32_t unit;
    uint32_t depth_runs, file_runs, line_runs, call_runs; /* These are for go_runs_start, or 0. */
    bool is_outermost, switches_stacks;
    uint32_t tree; /* This is valid only with call_runs. */
};

/* Functions are numbered by address. Returns false if this one's record is damaged. */
bool go_table_function(const struct go_table *table, uint64_t number, struct go_function *function);

/* Returns the number of the last function that starts at or below an address, or else 0. */
uint64_t go_table_number_at(const struct go_table *table, uint64_t address);

/* These return a string that points into the table, or NULL. A name's offset must be where one starts. */
const char *go_table_name(const struct go_table *table, uint32_t offset);
const char *go_table_file(const struct go_table *table, const struct go_function *function, int32_t file);

/* Steps through a value, such as the line, that changes along a function's code. */
struct go_runs {
    struct cursor cursor;
    uint8_t instruction_size;
    int32_t value;
    uint64_t end; /* The value holds up to this offset in the function. */
};

struct go_runs go_runs_start(const struct go_table *table, uint32_t runs);
bool go_runs_next(struct go_runs *runs);
