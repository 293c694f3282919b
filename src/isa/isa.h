/* The table of the architectures that hotasm decodes. */
#pragma once

#include "isa/instruction.h"

struct call_convention;
struct semantics;

/* Returns the decoder for an architecture, by any name that uname gives it, or NULL if there is none. */
const struct isa *isa_find(const char *architecture);

/* Returns what the instructions of an architecture do (see isa/operation.h), or NULL if that is not known. */
const struct semantics *semantics_find(const struct isa *isa);

/* Returns how an architecture makes calls (see isa/call_convention.h), or NULL if that is not known. */
const struct call_convention *call_convention_find(const struct isa *isa);

/* Returns the name of the architecture that hotasm was built for. */
const char *isa_host_name(void);
