/* Reads /proc/kallsyms only as far as needed: the kernel takes a long time to print all of it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "capture/symbols/symbol_table.h"

struct kallsyms {
    int fd; /* This becomes -1 once the whole file has been read. */
    struct buffer unparsed;
    struct arena names;
    symbol_table symbols;
    /* These are the addresses of _text, _stext and _etext, once they have been read. */
    uint64_t image_start, text_start, text_end;
};

/* Returns the running kernel's build id, which points into `notes`. It is empty if it cannot be read. */
struct bytes kernel_build_id(const char *root, struct buffer *notes);

void kallsyms_open(struct kallsyms *kallsyms, const char *path);

/* Returns the symbol at an address, valid until the next call, or NULL. A kernel that hides its addresses has none. */
const struct symbol *kallsyms_find(struct kallsyms *kallsyms, uint64_t address);

void kallsyms_close(struct kallsyms *kallsyms);
