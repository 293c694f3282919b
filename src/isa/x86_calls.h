/* Calls and frames on x86-64, by the System V ABI. */
#pragma once

#include "isa/call_convention.h"

extern const struct call_convention x86_call_convention;
