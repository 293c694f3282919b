#pragma once

#include "base/buffer.h"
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

/* `parse` feeds its input to a parser in pieces of the given size, and encodes what comes out. */
static inline void require_same_in_pieces(void (*parse)(struct bytes input, size_t piece, struct buffer *out),
                                          const uint8_t *data, size_t size)
{
    AUTO(buffer_free) struct buffer whole = {0};
    AUTO(buffer_free) struct buffer pieces = {0};
    parse((struct bytes){.data = data, .size = size}, size + 1, &whole);
    parse((struct bytes){.data = data, .size = size}, size % 13 + 1, &pieces);
    REQUIRE(bytes_equal(buffer_bytes(&whole), buffer_bytes(&pieces)));
}
