/* Asks llvm-mca, where it is installed, how fast the recorded processor could run a loop. */
#pragma once

#include "analyze/code/code_analysis.h"

/* The analysis must have its operations. The result's `processor` is NULL if there is no answer. */
struct mca_bound llvm_mca_bound(const struct code_analysis *analysis, uint32_t loop, const char *processor_id,
                                struct arena *arena);
