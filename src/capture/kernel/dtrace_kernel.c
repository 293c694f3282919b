#include "capture/kernel/dtrace_kernel.h"

#include "capture/code/code_bytes.h"
#include "capture/kernel/kallsyms.h"
#include "capture/kernel/kernel.h"

void dtrace_kernel_add_sample(struct dtrace_kernel *kernel, uint64_t address)
{
    if (!map_get(&kernel->is_sampled, address, 0))
        vector_push(&kernel->sampled, address);
    map_set(&kernel->is_sampled, address, 0, 1);
}

void dtrace_kernel_add_name(struct dtrace_kernel *kernel, const struct dtrace_line *line)
{
    const struct dtrace_symbol *symbol = &line->symbol;
    if ((!symbol->name && !symbol->module) || symbol->offset >= CODE_SIZE_LIMIT || line->address == UINT64_MAX)
        return;
    AUTO_FREE char *name = symbol->name ? string_copy(symbol->name) : string_format("[%s]", symbol->module);
    vector_push(&kernel->functions, {.start = line->address - symbol->offset,
                                     .end = line->address + 1,
                                     .name = arena_intern(&kernel->names, name)});
}

static int by_start_and_longest(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    ORDER_BY(a->start, b->start);
    ORDER_BY(b->end, a->end);
    return 0;
}

void dtrace_kernel_store_names(struct dtrace_kernel *kernel, struct writer *writer, const char *why_nameless,
                               const char *why_no_code)
{
    if (!kernel->sampled.count)
        return;
    writer_add(writer, &(struct record){.type = RECORD_MODULE,
                                        .module = {.id = MODULE_KERNEL, .path = "kernel", .problem = why_nameless}});
    vector_sort(&kernel->functions, by_start_and_longest);
    vector_each (function, &kernel->functions) {
        if (function > kernel->functions.items && function[-1].start == function->start)
            continue;
        struct code_record code = {.id = writer_new_code_id(writer),
                                   .name = function->name,
                                   .address = function->start,
                                   .size = function->end - function->start,
                                   .module = MODULE_KERNEL,
                                   .file_offset = function->start};
        writer_add(writer, &(struct record){.type = RECORD_CODE, .code = code});
        code_bytes_store_missing(writer, code.id, why_no_code);
    }
}

/* Tells whether the system shows its symbols, and most of DTrace's are among them. */
static bool system_agrees(const struct dtrace_kernel *kernel)
{
    AUTO(kallsyms_close) struct kallsyms kallsyms;
    kallsyms_open(&kallsyms, "/proc/kallsyms");
    kallsyms_find(&kallsyms, kernel->sampled.items[0]);
    size_t agreed = 0;
    vector_each (function, &kernel->functions) {
        const struct symbol *symbol = kallsyms_find(&kallsyms, function->end - 1);
        agreed += symbol && symbol->start == function->start;
    }
    return kallsyms.symbols.count && 2 * agreed >= kernel->functions.count;
}

bool dtrace_kernel_store_from_system(struct dtrace_kernel *kernel, struct writer *writer)
{
    if (!kernel->sampled.count || !system_agrees(kernel))
        return false;
    struct kernel *running = kernel_new("");
    vector_each (address, &kernel->sampled)
        kernel_store_function(running, writer, *address);
    kernel_store_lines(running, writer);
    kernel_free(running);
    return true;
}

void dtrace_kernel_free(struct dtrace_kernel *kernel)
{
    vector_free(&kernel->sampled);
    map_free(&kernel->is_sampled);
    vector_free(&kernel->functions);
    arena_free(&kernel->names);
}
