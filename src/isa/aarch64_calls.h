/* Calls and frames on AArch64, by Arm's procedure call standard. */
#pragma once

#include "isa/call_convention.h"

extern const struct call_convention aarch64_call_convention;
