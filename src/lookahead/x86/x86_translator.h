/* Translates x86-64. */
#pragma once

#include "lookahead/machine/translation.h"

extern const struct translator x86_translator;
