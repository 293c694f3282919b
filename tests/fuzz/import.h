/* Runs a whole import on a fuzzer's input. */
#pragma once

#include "fuzz.h"

#include "base/file.h"
#include "import/import.h"

#include <fcntl.h>
#include <sys/mman.h>

/* `start` goes in front, to make the file one of a format. It may be gzip or UTF-16 only where that is empty. */
static inline void import_bytes(const char *start, const uint8_t *data, size_t size)
{
    AUTO_CLOSE int fd = memfd_create("input", 0);
    REQUIRE(!file_write_all(fd, start, strlen(start)) && !file_write_all(fd, data, size));
    AUTO_FREE char *path = string_format("/proc/self/fd/%d", fd);
    struct import_options options = {.paths = (const char *[]){path, NULL}, .output = "/dev/null"};
    AUTO_CLOSE int nowhere = open(options.output, O_WRONLY);
    error_free(import_files(&options, nowhere, &(struct import_result){0}));
}
