/* The functions and modules that named frames speak of, each with a made-up place that no real address collides with.
 */
#pragma once

#include "import/common/named_frames.h"

/* All zeros is an empty set. */
struct named_functions {
    VECTOR(struct named_function *) all;
    struct map functions, modules, mappings, lined;
};

/* The address that leads to this frame's function, and to its offset there. It needs a module or a symbol. */
uint64_t named_functions_place(struct named_functions *set, struct import *import, uint32_t pid,
                               const struct named_frame *frame, bool is_caller);

void named_functions_store(struct named_functions *set, struct import *import);
void named_functions_free(struct named_functions *set);
