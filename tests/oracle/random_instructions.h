/* Compares random instructions, on random operands, in a subject whose 4 MiB from its entry on can be written and run.
 */
#pragma once

#include "comparison.h"

/* Prints a line for each mnemonic: how often it ran, and how often it left all that it wrote known. */
void random_instructions_compare(struct comparison *comparison, uint64_t seed, size_t count);
