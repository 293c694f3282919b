#include "recording/reader.h"

#include "base/file.h"
#include "recording/container.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

struct reader {
    struct buffer file, frame;
    size_t position;
    uint64_t next_sequence;
    bool skipped_bytes; /* Since the last good frame. */
    struct cursor records;
    struct reader_health health;
    ZSTD_DCtx *decompressor;
};

static struct error *check_header(struct bytes file, const char *name)
{
    static const char make_one[] = "make one with \"hotasm record\", or from another tool's file with \"hotasm import\"";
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

static struct reader *reader_owning(struct buffer *file)
{
    struct reader *reader = memory_zeroed(1, sizeof *reader);
    reader->file = *file;
    *file = (struct buffer){0};
    reader->decompressor = ZSTD_createDCtx();
    if (!reader->decompressor)
        memory_exhausted();
    reader_rewind(reader);
    return reader;
}

struct error *reader_open(const char *path, struct reader **reader)
{
    AUTO_CLOSE int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    AUTO(buffer_free) struct buffer file = {0};
    /* The header comes first, so that a huge file of another kind is refused at once. */
    int failure = fd < 0 ? errno : file_read_some(fd, FILE_HEADER_SIZE, &file);
    if (!failure) {
        TRY(check_header(buffer_bytes(&file), path));
        failure = file_read_some(fd, SIZE_MAX, &file);
    }
    if (failure) {
        const char *advice = failure == EACCES ? "a recording is private to the user who made it, so chown it"
                                               : "name a recording, or make one with \"hotasm record\"";
        return error_advice(error_system(failure, "cannot read \"%s\"", path), "%s", advice);
    }
    *reader = reader_owning(&file);
    return NULL;
}

struct error *reader_open_bytes(struct bytes contents, const char *name, struct reader **reader)
{
    TRY(check_header(contents, name));
    struct buffer file = {0};
    buffer_add(&file, contents.data, contents.size);
    *reader = reader_owning(&file);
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
    reader->records = cursor_over((struct bytes){plain, plain_size});
    return true;
}

static void seek_frame_magic(struct reader *reader)
{
    const uint8_t *from = reader->file.data + reader->position + 1;
    const uint8_t *found = memmem(from, reader->file.size - reader->position - 1, FRAME_MAGIC, FRAME_MAGIC_SIZE);
    reader->position = found ? (size_t)(found - reader->file.data) : reader->file.size;
    reader->skipped_bytes = true;
}

static bool load_frame(struct reader *reader)
{
    while (reader->file.size - reader->position >= FRAME_HEADER_SIZE) {
        const uint8_t *header = reader->file.data + reader->position;
        struct cursor cursor = cursor_over((struct bytes){header, reader->file.size - reader->position});
        cursor_take(&cursor, FRAME_MAGIC_SIZE);
        uint32_t sequence = cursor_u32(&cursor), stored_size = cursor_u32(&cursor), plain_size = cursor_u32(&cursor);
        uint32_t body_checksum = cursor_u32(&cursor);
        if (cursor_u32(&cursor) != container_checksum(header, FRAME_HEADER_SIZE - 4)) {
            seek_frame_magic(reader);
            continue;
        }
        struct bytes stored = cursor_take(&cursor, stored_size);
        bool intact = !cursor.failed && body_checksum == container_checksum(stored.data, stored.size);
        if (!intact || sequence < reader->next_sequence || !decompress(reader, stored, plain_size)) {
            bool skipped_before = reader->skipped_bytes;
            seek_frame_magic(reader);
            if (cursor.failed && reader->position == reader->file.size)
                reader->skipped_bytes = skipped_before; /* A torn last frame is truncation, not damage. */
            continue;
        }
        reader->health.damaged_frames += MAX(sequence - reader->next_sequence, (uint64_t)reader->skipped_bytes);
        reader->skipped_bytes = false;
        reader->next_sequence = (uint64_t)sequence + 1;
        reader->position += cursor.position;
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
    buffer_free(&reader->file);
    buffer_free(&reader->frame);
    ZSTD_freeDCtx(reader->decompressor);
    free(reader);
}
