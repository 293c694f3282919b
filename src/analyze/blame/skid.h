/* Blames samples on the instructions that caused them, where the flow graph and look-ahead know more than the layout.
 */
#pragma once

#include "analyze/code/code_analysis.h"

/* `decoded` is the analysis's own. Its instructions must have what look-ahead saw. */
void skid_correct(const struct code_analysis *analysis, struct decoded_code *decoded, const struct profile *profile);
