/*
 * Follows the files of one JVM's compilation log. Each loses its name as soon as it is opened, so that none is left
 * behind however the JVM ends, and the disk space of what has been read is given back.
 */
#pragma once

#include "formats/compile_log.h"

struct log_files;

/* Takes over the descriptor of the main log. The listener hears of all but the compiler threads' files. */
NEVER_NULL struct log_files *log_files_new(int fd, log_listener *listen, void *context);

/* Reads at most about this many bytes of each file. */
void log_files_read(struct log_files *files, size_t limit);

void log_files_free(struct log_files *files);
