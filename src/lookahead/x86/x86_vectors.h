/* Reads and writes vector operands, which SSE, AVX and AVX-512 each treat in their own way. */
#pragma once

#include "lookahead/x86/x86_groups.h"

uint8_t x86_vector_number(ZydisRegister name);

/* Returns the size of the register, whatever part of it the instruction uses, or that of the operand in memory. */
unsigned x86_vector_size(const ZydisDecodedOperand *operand);

/* Returns the mask register that the instruction writes under, or SLOT_ZERO. */
uint8_t x86_write_mask(const struct x86_context *context);

uint8_t x86_vector_read(struct x86_context *context, const ZydisDecodedOperand *operand);

/* Returns the low `size` bytes of an operand of any kind, in a slot. */
uint8_t x86_scalar_read(struct x86_context *context, const ZydisDecodedOperand *operand, unsigned size);

/* The sources are the last two operands, but for a constant. In SSE, the first source is also the destination. */
const ZydisDecodedOperand *x86_first_source(const struct x86_context *context);
const ZydisDecodedOperand *x86_last_source(const struct x86_context *context);

/* Returns the constant at the end, or 0. */
unsigned x86_control(const struct x86_context *context);

/* Writes a whole result to the first operand. A mask register gets the top bit of each lane. */
void x86_vector_write(struct x86_context *context, struct lanes lanes, uint8_t result);

/* Writes the lowest lane. AVX takes the rest of the 16 bytes from the operand `rest`. There must be no mask. */
void x86_lowest_lane_write(struct x86_context *context, unsigned lane, uint8_t result, const ZydisDecodedOperand *rest);

uint8_t x86_signs(struct x86_context *context, struct lanes lanes, uint8_t vector);
uint8_t x86_blend(struct x86_context *context, struct lanes lanes, uint8_t unset, uint8_t set, uint8_t mask);

/* Returns lanes of this size, over the whole of the first operand, or of the first source if that is a mask. */
struct lanes x86_lanes(const struct x86_context *context, unsigned lane);
