/* The file header and frame header, which the writer and the reader share. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <zlib.h>

#define FILE_MAGIC "\x89HOTASM\n"
#define FRAME_MAGIC "\xf7hfr"

enum {
    FORMAT_VERSION = 2,
    FILE_MAGIC_SIZE = 8,
    FILE_HEADER_SIZE = 16, /* It holds the magic, the version and a checksum. */
    FRAME_MAGIC_SIZE = 4,
    /*
     * It holds the magic, a sequence number, the stored and plain sizes, and the checksums of the body and the header.
     */
    FRAME_HEADER_SIZE = 24,
};

static inline uint32_t container_checksum(const uint8_t *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, bytes, size);
}
