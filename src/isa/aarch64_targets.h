/* AArch64 builds a far address in several instructions. This runs them, to see where a br or a blr goes. */
#pragma once

#include "isa/instruction.h"

/* Implements `indirect_target` of struct isa. */
uint64_t aarch64_indirect_target(struct bytes previous, struct bytes code, uint64_t address);
