/* What x86-64 instructions do. */
#pragma once

#include "isa/operation.h"

extern const struct semantics x86_semantics;
