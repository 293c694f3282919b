#pragma once

#include "profile/model/profile.h"

enum runtime_family { FAMILY_NATIVE, FAMILY_JVM, FAMILY_GO, FAMILY_OTHER_JIT };

/* Tells what the program's sampled code mostly runs on, for advice in its terms. */
enum runtime_family runtime_family_of(const struct profile *profile);
