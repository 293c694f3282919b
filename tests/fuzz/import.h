/* Runs a whole import on a fuzzer's input, and takes the result through every view. */
#pragma once

#include "views.h"

#include "import/import.h"

/*
 * `start` goes in front, to make the file one of a format. It may be gzip or UTF-16 only where that is empty.
 * `companion` is the text of a second file, or NULL: code is analysed in full only if it has samples.
 */
static inline void import_together(const char *start, const uint8_t *data, size_t size, const char *companion)
{
    AUTO(memory_file_close) struct memory_file input = memory_file_new();
    AUTO(memory_file_close) struct memory_file second = memory_file_new();
    AUTO(memory_file_close) struct memory_file output = memory_file_new();
    REQUIRE(!file_write_all(input.fd, start, strlen(start)) && !file_write_all(input.fd, data, size));
    REQUIRE(!companion || !file_write_all(second.fd, companion, strlen(companion)));
    struct import_options options = {.paths = (const char *[]){input.path, companion ? second.path : NULL, NULL},
                                     .output = output.path};
    AUTO_POINTER(error_free) struct error *error = import_files(&options, output.fd, &(struct import_result){0});
    if (!error)
        check_views(output.path, size);
}

static inline void import_bytes(const char *start, const uint8_t *data, size_t size)
{
    import_together(start, data, size, NULL);
}

/* Imports a description of code, with a sample at each of the first addresses that its text names. */
static inline void import_with_samples(const char *start, const uint8_t *data, size_t size)
{
    enum { SAMPLE_LIMIT = 32 };
    AUTO(buffer_free) struct buffer samples = {0};
    AUTO_FREE char *text = memcpy(memory_zeroed(size + 1, 1), data, size), *at = text;
    for (int i = 0; i < SAMPLE_LIMIT && (at = strstr(at, "0x")); i++)
        buffer_printf(&samples, "java 1 1.%06d: 1 cycles: %16llx [unknown] ([unknown])\n", i, strtoull(at, &at, 16));
    import_together(start, data, size, samples.size && size % 17 > 3 ? buffer_text(&samples) : NULL);
}
