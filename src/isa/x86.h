/* The x86-64 decoder. It uses Zydis, and LLVM for the instructions that Zydis lacks. */
#pragma once

#include "isa/instruction.h"

extern const struct isa isa_x86_64;
