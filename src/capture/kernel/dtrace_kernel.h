/* The kernel's functions, as DTrace names them when it ends. */
#pragma once

#include "base/arena.h"
#include "capture/symbols/symbol_table.h"
#include "formats/dtrace_line.h"
#include "recording/writer.h"

/* All zeros is a kernel with no samples. */
struct dtrace_kernel {
    VECTOR(uint64_t) sampled;
    struct map is_sampled;
    symbol_table functions; /* Each function is taken to end after its last sampled address. */
    struct arena names;
};

void dtrace_kernel_add_sample(struct dtrace_kernel *kernel, uint64_t address);

/* Takes a line of the kind DTRACE_KERNEL_NAME. */
void dtrace_kernel_add_name(struct dtrace_kernel *kernel, const struct dtrace_line *line);

/* Stores the names alone. `why_nameless` is for the addresses that have none, and `why_no_code` for the others. */
void dtrace_kernel_store_names(struct dtrace_kernel *kernel, struct writer *writer, const char *why_nameless,
                               const char *why_no_code);

/*
 * Stores the sampled functions with their code. If this user cannot see the kernel, it stores nothing and returns
 * false.
 */
bool dtrace_kernel_store_from_system(struct dtrace_kernel *kernel, struct writer *writer);

void dtrace_kernel_free(struct dtrace_kernel *kernel);
