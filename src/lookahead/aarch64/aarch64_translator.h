/* Translates AArch64, but for SVE and SME. */
#pragma once

#include "lookahead/machine/translation.h"

extern const struct translator aarch64_translator;
