#include "machine.h"

#include "isa/aarch64.h"

const struct machine machine = {&isa_aarch64, "aarch64", 4, .marks_its_constants = true};
