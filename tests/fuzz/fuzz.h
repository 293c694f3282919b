#pragma once

#include "base/memory.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, it holds under NDEBUG. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* Reads every byte, for AddressSanitizer to see. */
static inline void touch(const void *bytes, size_t size)
{
    free(memory_copy(bytes, size));
}
