/* Reads files out of a zip archive, such as a jar. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

struct archive;

/* Opens an archive, which the caller closes. One that cannot be read has no entries. */
NEVER_NULL struct archive *archive_open(const char *path);

/*
 * Appends an entry to `contents`. The entry may also lie under one more folder, as in a JDK's src.zip. Returns false if
 * it is absent, damaged or larger than `limit`.
 */
bool archive_read(struct archive *archive, const char *name, size_t limit, struct buffer *contents);

/* Visits the names that match a glob. The visitor may call archive_read. */
void archive_visit(struct archive *archive, const char *glob,
                   void (*visit)(void *context, struct archive *archive, const char *name), void *context);

void archive_close(struct archive *archive);
