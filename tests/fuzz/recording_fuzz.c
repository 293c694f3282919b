/* A whole file, or else bare records, which are given a sound frame: no mutation would get past its checksums. */
#include "views.h"

#include "recording/container.h"

#include <zstd.h>

static void wrap_in_frame(struct bytes records, struct buffer *file)
{
    size_t bound = ZSTD_compressBound(records.size);
    AUTO_FREE uint8_t *body = memory_resize(NULL, bound, 1);
    size_t stored = ZSTD_compress(body, bound, records.data, records.size, -5);
    buffer_add(file, FILE_MAGIC, FILE_MAGIC_SIZE);
    buffer_add_u32(file, FORMAT_VERSION);
    buffer_add_u32(file, container_checksum(file->data, file->size));
    buffer_add(file, FRAME_MAGIC, FRAME_MAGIC_SIZE);
    const uint32_t fields[] = {0, (uint32_t)stored, (uint32_t)records.size, container_checksum(body, stored)};
    buffer_add(file, fields, sizeof fields);
    buffer_add_u32(file, container_checksum(file->data + FILE_HEADER_SIZE, FRAME_HEADER_SIZE - 4));
    buffer_add(file, body, stored);
}

static struct memory_file recording_of(struct bytes input)
{
    AUTO(buffer_free) struct buffer contents = {0};
    if (input.size && *input.data == (uint8_t)*FILE_MAGIC)
        buffer_add(&contents, input.data, input.size);
    else
        wrap_in_frame(input, &contents);
    struct memory_file file = memory_file_new();
    REQUIRE(!file_write_all(file.fd, contents.data, contents.size));
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(memory_file_close) struct memory_file whole = recording_of((struct bytes){.data = data, .size = size});
    check_views(whole.path, size);
    /* Without its last part, it is a run with other code or other costs. */
    AUTO(memory_file_close) struct memory_file part = recording_of((struct bytes){.data = data, .size = size * 7 / 8});
    check_diff(part.path, whole.path, SYNTAX_ATT);
    return 0;
}
