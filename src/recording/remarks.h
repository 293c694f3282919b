/* What a runtime's own listing, or its memory, says about a piece of code, by offset. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>

enum remark_kind {
    REMARK_COMMENT,
    REMARK_INSTRUCTION, /* This is the text of the instruction that starts there, for code that has no bytes. */
    REMARK_TARGET,      /* This names what the call or jump there goes to. */
    /* The rest name a class, for a constant in HotSpot's code. */
    REMARK_CLASS,
    REMARK_NARROW_CLASS, /* The constant is that class's compressed form, unless it is a mere number that equals it. */
    REMARK_OBJECT,       /* The constant is an object of the class. */
    REMARK_CLASS_OBJECT, /* It is the class's java.lang.Class, which holds its static fields. */
    REMARK_KIND_COUNT
};

struct remark {
    uint32_t offset;
    enum remark_kind kind;
    const char *text;
};

typedef VECTOR(struct remark) remark_vector;

/* Appends a remark. Offsets must not decrease. */
void remarks_add(struct buffer *encoded, struct remark remark);

/* Appends all remarks up to the first that is malformed or out of order. The texts point into `encoded`. */
void remarks_decode(struct bytes encoded, remark_vector *remarks);

/* Returns the text of the first remark of a kind at an offset, or NULL. */
const char *remarks_find(const remark_vector *remarks, uint32_t offset, enum remark_kind kind);

bool remarks_have_instructions(struct bytes encoded);
