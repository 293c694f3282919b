#include "recording/reader.h"

#include "base/file.h"
#include "recording/container.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { SEARCH_STEP = 4096 };

struct reader {
    int fd;             /* A regular file is read a frame at a time. For any other input, this is -1. */
    struct buffer file; /* This is the whole input, or with `fd` the part that was asked for last. */
    struct buffer frame;
    size_t position, size; /* The size is that at opening, so that each pass sees the same part of a file that grows. */
    uint64_t next_sequence;
    bool skipped_bytes; /* Bytes were skipped since the last good frame. */
    struct cursor records;
    struct reader_health health;
    ZSTD_DCtx *decompressor;
};

static struct error *check_header(struct bytes file, const char *name)
{
    static const char make_one[] =
        "make one with \"hotasm record\", or from another tool's file with \"hotasm import\"";
    if (!file.size)
        return error_new("\"%s\" is empty, so it is not a hotasm recording; %s", name, make_one);
    if (memcmp(file.data, FILE_MAGIC, MIN(file.size, FILE_MAGIC_SIZE)) != 0)
        return error_new("\"%s\" is not a hotasm recording; %s", name, make_one);
    struct cursor cursor = cursor_over(file);
    cursor_take(&cursor, FILE_MAGIC_SIZE);
    uint32_t version = cursor_u32(&cursor), checksum = cursor_u32(&cursor);
    if (cursor.failed)
        return error_new("\"%s\" is truncated inside its header; copy it again, or record again", name);
    bool intact = checksum == container_checksum(file.data, FILE_HEADER_SIZE - 4);
    if (version > FORMAT_VERSION)
        return error_new("\"%s\" has format version %u, which is newer than this hotasm reads (%d)%s; upgrade hotasm",
                         name, version, FORMAT_VERSION, intact ? "" : ", or else its header is damaged");
    if (!intact || !version)
        return error_new("the header of \"%s\" is damaged; copy it again, or record again", name);
    return NULL;
}

static struct reader *reader_owning(struct buffer *file, int fd, size_t size)
{
    struct reader *reader = memory_zeroed(1, sizeof *reader);
    *reader = (struct reader){.fd = fd, .file = *file, .size = size};
    *file = (struct buffer){0};
    reader->decompressor = ZSTD_createDCtx();
    if (!reader->decompressor)
        memory_exhausted();
    reader_rewind(reader);
    return reader;
}

struct error *reader_open(const char *path, struct reader **reader)
{
    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    return reader_open_descriptor(fd, path, reader);
}

struct error *reader_open_descriptor(int given_fd, const char *path, struct reader **reader)
{
    AUTO_CLOSE int fd = given_fd;
    AUTO(buffer_free) struct buffer file = {0};
    /* The header comes first, so that a huge file of another kind is refused at once. */
    int failure = fd < 0 ? errno : file_read_some(fd, FILE_HEADER_SIZE, &file);
    struct stat status;
    bool is_seekable = !failure && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                       status.st_size >= FILE_HEADER_SIZE && lseek(fd, 0, SEEK_CUR) == FILE_HEADER_SIZE;
    if (!failure) {
        TRY(check_header(buffer_bytes(&file), path));
        failure = is_seekable ? 0 : file_read_some(fd, SIZE_MAX, &file);
    }
    if (failure) {
        const char *advice = failure == EACCES ? "a recording is private to the user who made it, so chown it"
                                               : "name a recording, or make one with \"hotasm record\"";
        return error_advice(error_system(failure, "cannot read \"%s\"", path), "%s", advice);
    }
    *reader = is_seekable ? reader_owning(&file, file_take(&fd), (size_t)status.st_size)
                          : reader_owning(&file, -1, file.size);
    return NULL;
}

struct error *reader_open_bytes(struct bytes contents, const char *name, struct reader **reader)
{
    TRY(check_header(contents, name));
    struct buffer file = {0};
    buffer_add(&file, contents.data, contents.size);
    *reader = reader_owning(&file, -1, file.size);
    return NULL;
}

static bool decompress(struct reader *reader, struct bytes stored, size_t plain_size)
{
    if (plain_size > FRAME_SIZE_LIMIT || plain_size > stored.size * EXPANSION_LIMIT) {
        reader->health.exceeds_limits = true;
        return false;
    }
    uint8_t *plain = buffer_reserve(&reader->frame, plain_size);
    if (ZSTD_decompressDCtx(reader->decompressor, plain, plain_size, stored.data, stored.size) != plain_size)
        return false;
    reader->records = cursor_over((struct bytes){.data = plain, .size = plain_size});
    return true;
}

/* Returns fewer bytes at the end of the file, and none if it cannot be read. They are valid until the next call. */
static struct bytes bytes_at(struct reader *reader, size_t position, size_t size)
{
    size = MIN(size, reader->size - position);
    if (reader->fd < 0)
        return (struct bytes){.data = reader->file.data + position, .size = size};
    reader->file.size = 0;
    uint8_t *data = buffer_reserve(&reader->file, size);
    return (struct bytes){.data = data, .size = file_read_at(reader->fd, data, size, position) ? size : 0};
}

static void seek_frame_magic(struct reader *reader)
{
    reader->skipped_bytes = true;
    for (size_t from = reader->position + 1; from < reader->size; from += SEARCH_STEP) {
        struct bytes part = bytes_at(reader, from, SEARCH_STEP + FRAME_MAGIC_SIZE - 1);
        const uint8_t *found = part.data ? memmem(part.data, part.size, FRAME_MAGIC, FRAME_MAGIC_SIZE) : NULL;
        if (found) {
            reader->position = from + (size_t)(found - part.data);
            return;
        }
    }
    reader->position = reader->size;
}

static bool load_frame(struct reader *reader)
{
    while (reader->size - reader->position >= FRAME_HEADER_SIZE) {
        struct cursor cursor = cursor_over(bytes_at(reader, reader->position, FRAME_HEADER_SIZE));
        cursor_take(&cursor, FRAME_MAGIC_SIZE);
        uint32_t sequence = cursor_u32(&cursor), stored_size = cursor_u32(&cursor), plain_size = cursor_u32(&cursor);
        uint32_t body_checksum = cursor_u32(&cursor), header_checksum = cursor_u32(&cursor);
        if (cursor.failed || header_checksum != container_checksum(cursor.data, FRAME_HEADER_SIZE - 4)) {
            seek_frame_magic(reader);
            continue;
        }
        size_t body = reader->position + FRAME_HEADER_SIZE;
        bool is_torn = stored_size > reader->size - body;
        struct bytes stored = bytes_at(reader, body, is_torn ? 0 : stored_size);
        bool intact = stored.size == stored_size && body_checksum == container_checksum(stored.data, stored.size);
        if (!intact || sequence < reader->next_sequence || !decompress(reader, stored, plain_size)) {
            bool skipped_before = reader->skipped_bytes;
            seek_frame_magic(reader);
            if (is_torn && reader->position == reader->size)
                reader->skipped_bytes = skipped_before; /* A torn last frame is truncation, not damage. */
            continue;
        }
        reader->health.damaged_frames += MAX(sequence - reader->next_sequence, (uint64_t)reader->skipped_bytes);
        reader->skipped_bytes = false;
        reader->next_sequence = (uint64_t)sequence + 1;
        reader->position = body + stored_size;
        return true;
    }
    reader->health.damaged_frames += reader->skipped_bytes;
    reader->skipped_bytes = false;
    return false;
}

bool reader_next(struct reader *reader, struct record *record)
{
    for (;;) {
        while (!cursor_left(&reader->records))
            if (!load_frame(reader))
                return false;
        enum record_status status = record_decode(&reader->records, record);
        reader->health.damaged_records += status == RECORD_MALFORMED;
        if (status == RECORD_DECODED) {
            reader->health.ended |= record->type == RECORD_END;
            return true;
        }
    }
}

struct reader_health reader_health(const struct reader *reader)
{
    return reader->health;
}

void reader_rewind(struct reader *reader)
{
    reader->position = FILE_HEADER_SIZE;
    reader->next_sequence = 0;
    reader->skipped_bytes = false;
    reader->records = (struct cursor){0};
    reader->health = (struct reader_health){0};
}

void reader_free(struct reader *reader)
{
    if (!reader)
        return;
    file_close(&reader->fd);
    buffer_free(&reader->file);
    buffer_free(&reader->frame);
    ZSTD_freeDCtx(reader->decompressor);
    free(reader);
}
