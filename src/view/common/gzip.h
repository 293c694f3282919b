/* Compression, for the formats that other programs unpack. */
#pragma once

#include "base/buffer.h"

void gzip_add(struct buffer *out, struct bytes plain);
