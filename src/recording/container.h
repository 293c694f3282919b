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
    FILE_HEADER_SIZE = 16, /* magic, version, checksum */
    FRAME_MAGIC_SIZE = 4,
    FRAME_HEADER_SIZE = 24, /* magic, sequence, stored size, plain size, body checksum, header checksum */
};

static inline uint32_t container_checksum(const uint8_t *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, bytes, size);
}
