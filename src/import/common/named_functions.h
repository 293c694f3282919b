/* The functions and modules that named frames speak of, each with a made-up place that no real address collides with.
 */
#pragma once

#include "import/common/import_state.h"

/* Any part may be absent: 0, NULL or "". */
struct named_frame {
    uint64_t address;
    const char *module;      /* A path or a base name. Without one, the frame may be in generated code. */
    const char *symbol;      /* Mangled or not; with a parameter list or not. */
    uint64_t offset;         /* From the symbol's start, if `has_offset`. */
    uint64_t module_address; /* Where the module was loaded. */
    const char *file;        /* Source file and line. */
    const char *inlined;     /* The innermost function, if the code there was inlined. */
    uint32_t line;
    bool has_offset;
    bool is_kernel;
    bool is_unplaced;  /* Its address is not where it ran, so no other file can describe it. */
    bool is_generated; /* It is known to be a JIT's code, whatever `module` says. */
};

/* All zeros is an empty set. */
struct named_functions {
    VECTOR(struct named_function *) all;
    struct map functions, modules, mappings, addresses_with_lines;
};

/* The address that leads to this frame's function, and to its offset there. It needs a module or a symbol. */
uint64_t named_functions_locate(struct named_functions *set, struct import *import, uint32_t pid,
                                const struct named_frame *frame, bool is_caller);

void named_functions_store(struct named_functions *set, struct import *import);
void named_functions_free(struct named_functions *set);
