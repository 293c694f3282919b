/* Finds the longest chain of instructions that each turn of a loop hands to the next. */
#pragma once

#include "analyze/code/code_analysis.h"

/* Sets the `chain` of each innermost loop that has samples, and `is_in_chain` of its instructions. */
void carried_chains_find(struct code_analysis *analysis);
