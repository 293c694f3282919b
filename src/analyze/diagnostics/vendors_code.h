/* Tells native code that the user can build anew from code that came ready-made, since the advice for them differs. */
#pragma once

#include "profile/model/code.h"

/* Returns true for a runtime, a standard library, or a file that a package manager installed. */
bool code_is_a_vendors(const struct code *code);
