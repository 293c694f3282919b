/* Where a command's result goes: standard output, or the file of -o, which is replaced only by a whole result. */
#pragma once

#include "base/buffer.h"
#include "base/output_file.h"

/* All zeros is standard output. */
struct destination {
    struct output_file file;
};

/* NULL and "-" are standard output. */
struct error *destination_open(struct destination *destination, const char *path);

/* Fails as destination_open would, and leaves nothing behind for a program that we run to find. */
struct error *destination_probe(const char *path);

bool destination_is_standard_output(const char *path);
bool destination_is_terminal(const struct destination *destination);
bool destination_wants_colour(const struct destination *destination);

/* Fails if `output` is the same file as `input`, or would be. */
struct error *destination_check_differs(const char *output, const char *input);

struct error *destination_write(struct destination *destination, struct bytes result);
void destination_close(struct destination *destination);
