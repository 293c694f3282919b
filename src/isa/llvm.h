/*
 * LLVM's disassembler, for the text of what hotasm has no other decoder for. Loading it takes as long as a small
 * report does, so that waits for the first such instruction. Safe to call from any thread.
 */
#pragma once

#include "base/bytes.h"

enum llvm_dialect { LLVM_AARCH64, LLVM_X86_ATT, LLVM_X86_INTEL, LLVM_DIALECT_COUNT };

/* Returns the file that was loaded: the one that $HOTASM_LLVM names, else the first that is found, else NULL. */
const char *llvm_library(void);

/* Returns advice on how to install it. */
const char *llvm_advice(void);

/*
 * Writes "MNEMONIC\tOPERANDS" and returns the instruction's length, or 0 if the bytes are no instruction or there is no
 * LLVM.
 */
size_t llvm_disassemble(enum llvm_dialect dialect, struct bytes code, char *text, size_t size);
