/* A command's result goes to standard output or to the file of -o, which is replaced only by a whole result. */
#pragma once

#include "base/buffer.h"
#include "base/output_file.h"

/* A zeroed struct stands for standard output. */
struct destination {
    struct output_file file;
};

/* Opens `path` for writing. NULL and "-" stand for standard output. */
struct error *destination_open(struct destination *destination, const char *path);

/* Fails as destination_open would, and leaves nothing behind for a program that we run to find. */
struct error *destination_reserve(struct destination *destination, const char *path);
/* Opens a reserved destination, once the program has ended. */
struct error *destination_resume(struct destination *destination);

bool destination_is_standard_output(const char *path);
bool destination_is_terminal(const struct destination *destination);
bool destination_wants_colour(const struct destination *destination);

/* Fails if `output` is the same file as `input`, or would be. */
struct error *destination_check_differs(const char *output, const char *input);

/* Writes a part of the result that more will follow. */
struct error *destination_write_part(struct destination *destination, struct bytes part);
/* Writes the result, or its last part, and puts the file in place. */
struct error *destination_write(struct destination *destination, struct bytes result);
void destination_close(struct destination *destination);
