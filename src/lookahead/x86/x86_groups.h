/* The translators of each group of x86-64's instructions. Each returns false, and adds nothing, for any other. */
#pragma once

#include "lookahead/x86/x86_operands.h"

typedef bool x86_group(struct x86_context *context);

/* These take instructions on general registers only. */
x86_group x86_translate_flow, x86_translate_string, x86_translate_integer, x86_translate_bits;

/* These take those with vectors or masks. */
x86_group x86_translate_vector_move, x86_translate_vector_math, x86_translate_float, x86_translate_shuffle,
    x86_translate_mask;
