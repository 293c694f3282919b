/* Writes V8's jitdump to the inbox, with one write for each piece of code. V8 holds a lock around all its calls. */
#pragma once

#include <stdio.h>

/* Creates the file, and returns its name in the inbox. If that fails, what V8 writes is dropped. */
const char *node_dump_create(const char *inbox);

/* Returns the stream for V8 to write to. It never reports an error. */
FILE *node_dump_open_stream(void);
