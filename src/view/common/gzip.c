#include "view/common/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW_BITS = 15 + 16, MEMORY_LEVEL = 8, PIECE_SIZE = 1 << 16 };

void gzip_add(struct buffer *out, struct bytes plain)
{
    z_stream stream = {.next_in = plain.data};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) !=
        Z_OK)
        memory_exhausted();
    for (int status = Z_OK; status != Z_STREAM_END;) {
        size_t left = plain.size - stream.total_in;
        stream.avail_in = (uInt)MIN(left, PIECE_SIZE);
        stream.next_out = buffer_reserve(out, PIECE_SIZE);
        stream.avail_out = PIECE_SIZE;
        status = deflate(&stream, left <= PIECE_SIZE ? Z_FINISH : Z_NO_FLUSH);
        out->size += PIECE_SIZE - stream.avail_out;
    }
    deflateEnd(&stream);
}
