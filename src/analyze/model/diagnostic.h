/* A message that says what is unknown, lost, guessed or degraded: how much, why, and what to do. */
#pragma once

#include "base/vector.h"
#include "recording/diagnostic_kinds.h"

struct diagnostic {
    enum diagnostic_kind kind;
    const char *code; /* This is the kind's public code; for DIAGNOSTIC_OTHER, it is the one that was recorded. */
    const char *message;
};

typedef VECTOR(struct diagnostic) diagnostic_vector;
