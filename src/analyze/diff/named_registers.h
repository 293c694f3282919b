/*
 * Reads the registers out of an instruction's text. That has all the operands, in any syntax and on any architecture,
 * while an operation keeps two inputs at most, and none of AArch64's vector instructions.
 */
#pragma once

#include "analyze/model/report.h"
#include "isa/operation.h"

/* A register's name, or a number, is a run of these. */
#define WORD_LETTERS "0123456789abcdefghijklmnopqrstuvwxyzABCDEF"

/* Mask and predicate registers, which no operation tells of, have numbers from REGISTER_MASK on. */
enum { REGISTER_MASK = REGISTER_COUNT, SOURCE_LIMIT = 6 };

struct named_registers {
    uint8_t sources[SOURCE_LIMIT], source_count; /* It reads these, apart from those of an address. */
    uint32_t narrow; /* This has a bit for each general register that is only named with 32 bits or fewer. */
};

/* Returns a name that all registers of one kind and width share, or NULL for a word that is no register. */
const char *register_class(const char *word, size_t length);

struct named_registers named_registers_find(const struct listed_instruction *listed, const struct operation *operation);
