/* Reads /proc/kallsyms only as far as needed: the kernel takes a long time to print all of it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "capture/symbols/symbol_table.h"

struct kallsyms {
    int fd; /* -1 once all is read. */
    struct buffer unparsed;
    struct arena names;
    symbol_table symbols;
    uint64_t image_start, text_start, text_end; /* _text, _stext and _etext, once seen. */
};

/* Of the running kernel. It points into `notes`, and is empty if it cannot be read. */
struct bytes kernel_build_id(const char *root, struct buffer *notes);

void kallsyms_open(struct kallsyms *kallsyms, const char *path);

/* NULL for every address where the kernel hides them. Valid until the next call. */
const struct symbol *kallsyms_find(struct kallsyms *kallsyms, uint64_t address);

void kallsyms_close(struct kallsyms *kallsyms);
