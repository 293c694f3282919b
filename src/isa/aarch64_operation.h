/* What AArch64 instructions do. The masks are from the same chapter as those of isa/aarch64_encoding.h. */
#pragma once

#include "isa/operation.h"

extern const struct semantics aarch64_semantics;
