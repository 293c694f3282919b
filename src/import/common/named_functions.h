/* The functions and modules that named frames refer to. Each gets a made-up address that no real one collides with. */
#pragma once

#include "import/common/import_state.h"

/* A function whose code was inlined at some address, with the line of it that the address belongs to. */
struct inlined_frame {
    const char *symbol, *file;
    uint32_t line;
};

/* A frame as another tool names it. Any part may be absent: 0, NULL or "". */
struct named_frame {
    uint64_t address;
    const char *module;      /* This is a path or a base name. Without one, the frame may be in generated code. */
    const char *symbol;      /* It may be mangled, and may have a parameter list. */
    uint64_t offset;         /* With `has_offset`, this is the distance from the symbol's start. */
    uint64_t module_address; /* The module was loaded here. */
    const char *file;        /* This is the source file that `line` is in. */
    const struct inlined_frame *inlined; /* The innermost comes first. Their strings must outlive the import. */
    size_t inlined_count;
    uint32_t line;
    bool has_offset;
    bool is_kernel;
    bool has_foreign_address; /* Its address is not where it ran, so no other file can describe it. */
    bool is_generated;        /* It is known to be a JIT's code, whatever `module` says. */
};

/* A zeroed struct is an empty set. */
struct named_functions {
    VECTOR(struct named_function *) all;
    struct map functions, modules, mappings, addresses_with_lines;
};

/* Returns the made-up address of this frame within its function. The frame needs a module or a symbol. */
uint64_t named_functions_locate(struct named_functions *set, struct import *import, uint32_t pid,
                                const struct named_frame *frame, bool is_caller);

void named_functions_store(struct named_functions *set, struct import *import);
void named_functions_free(struct named_functions *set);
