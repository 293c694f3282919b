#include "machine.h"

#include "isa/aarch64.h"

const struct machine machine = {
    .isa = &isa_aarch64, .name = "aarch64", .bytes_per_line = 4, .marks_its_constants = true};
