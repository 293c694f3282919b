/* The AArch64 decoder. It finds control flow by bit masks, and gets its text from LLVM. */
#pragma once

#include "isa/instruction.h"

extern const struct isa isa_aarch64;
