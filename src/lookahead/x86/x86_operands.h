/* Reads and writes the operands of an x86-64 instruction that is being translated. */
#pragma once

#include "isa/x86_zydis.h"
#include "lookahead/machine/translation.h"

/* DWARF has the general registers in this order. */
enum { RAX = SLOT_REGISTERS, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8 };
enum { QUAD = 8, XMM_SIZE = 16 };

struct x86_context {
    struct translation *out;
    const ZydisDecodedInstruction *info;
    /* These are the operands that the instruction's text shows, in Intel's order, without AVX-512's mask. */
    const ZydisDecodedOperand *operands[ZYDIS_MAX_OPERAND_COUNT];
    size_t count;
    uint64_t next; /* This is the address of the next instruction. */
};

/* These are for functions whose x86_context is called `context`. */
#define FIRST (context->operands[0])
#define SECOND (context->operands[1])
#define THIRD (context->operands[2])

static inline unsigned x86_size(const ZydisDecodedOperand *operand)
{
    return operand->size / 8U;
}

static inline bool x86_is_memory(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
}

static inline bool x86_is_same_register(const ZydisDecodedOperand *a, const ZydisDecodedOperand *b)
{
    return a->type == ZYDIS_OPERAND_TYPE_REGISTER && b->type == a->type && a->reg.value == b->reg.value;
}

/* Returns the slot of a general or mask register, and SLOT_ZERO for any other. */
uint8_t x86_slot(ZydisRegister name);

bool x86_is_vector(const ZydisDecodedOperand *operand);

/* The index of a gather is left out. */
struct address_parts x86_address(struct x86_context *context, const ZydisDecodedOperand *operand);

/* The bits above the operand's size may be anything. */
struct addend x86_addend(struct x86_context *context, const ZydisDecodedOperand *operand);
uint8_t x86_read(struct x86_context *context, const ZydisDecodedOperand *operand);

/* Returns where a result for the operand should be computed. x86_write must follow, and may then have nothing to do. */
uint8_t x86_destination(const ZydisDecodedOperand *operand);
void x86_write(struct x86_context *context, const ZydisDecodedOperand *operand, uint8_t value);

/* Writes the low `size` bytes of a general register, as an instruction of that size does. */
void x86_write_register(struct x86_context *context, uint8_t slot, unsigned size, uint8_t value);
