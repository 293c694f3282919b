/* Compresses the output formats that other programs unpack. */
#pragma once

#include "base/buffer.h"

/* Appends `plain` to `out` as one gzip stream. */
void gzip_add(struct buffer *out, struct bytes plain);
