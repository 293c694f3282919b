#include "import/perf/perf_stream.h"

#include "base/clock.h"
#include "base/file.h"

#include <zstd.h>

enum { TYPE_TRACING_DATA = 66, TYPE_TRACE = 71, TYPE_PACKED = 81, TYPE_PACKED_SIZED = 83 };
enum { PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104, SECTION_FIELD_SIZE = 16, FEATURE_HOST = 3, FEATURE_COUNT = 64 };
enum { WINDOW_SIZE = 1 << 20, SECTION_SIZE_LIMIT = 64 << 20, IDS_SIZE_LIMIT = 1 << 20 };

struct section {
    uint64_t offset, size;
};

static struct section take_section(struct cursor *cursor)
{
    uint64_t offset = cursor_u64(cursor);
    return (struct section){.offset = offset, .size = cursor_u64(cursor)};
}

/* Returns a section's bytes, or none unless all of them are there. */
static struct bytes read_section(const struct perf_stream *stream, struct section section, struct buffer *space)
{
    if (section.size > SECTION_SIZE_LIMIT || saturating_add(section.offset, section.size) > stream->end)
        return (struct bytes){0};
    uint8_t *data = buffer_reserve(space, section.size + 1);
    return (struct bytes){.data = data,
                          .size = file_read_at(stream->fd, data, section.size, section.offset) ? section.size : 0};
}

static void read_events(struct perf_stream *stream, struct section section, uint64_t entry_size)
{
    AUTO(buffer_free) struct buffer space = {0};
    AUTO(buffer_free) struct buffer id_space = {0};
    struct cursor cursor = perf_header_cursor(&stream->header, read_section(stream, section, &space));
    for (bool is_sound = true; is_sound && cursor_left(&cursor);) {
        struct bytes attributes = cursor_take(&cursor, entry_size - SECTION_FIELD_SIZE);
        struct section ids = take_section(&cursor);
        is_sound = ids.size <= IDS_SIZE_LIMIT &&
                   perf_header_add_event(&stream->header, attributes, read_section(stream, ids, &id_space));
    }
}

/* The features' sections are listed behind the records, one for each bit that is set. */
static void read_features(struct perf_stream *stream, uint64_t features, uint64_t offset)
{
    /* The bits are in longs, so those of a big-endian 32-bit machine have their halves swapped. */
    if (stream->header.is_big_endian && !(features >> FEATURE_HOST & 1))
        features = features << 32 | features >> 32;
    AUTO(buffer_free) struct buffer space = {0};
    for (uint64_t feature = 0; feature < FEATURE_COUNT; feature++) {
        if (!(features >> feature & 1))
            continue;
        struct cursor entry = perf_header_cursor(
            &stream->header,
            read_section(stream, (struct section){.offset = offset, .size = SECTION_FIELD_SIZE}, &space));
        struct section section = take_section(&entry);
        offset += SECTION_FIELD_SIZE;
        stream->is_cut |= entry.failed || saturating_add(section.offset, section.size) > stream->end;
        if (perf_header_wants_feature(feature))
            perf_header_add_feature(&stream->header, feature, read_section(stream, section, &space));
    }
}

static void read_file_header(struct perf_stream *stream, struct cursor *cursor)
{
    uint64_t entry_size = cursor_u64(cursor);
    struct section events = take_section(cursor), records = take_section(cursor);
    take_section(cursor);
    read_events(stream, events, entry_size);
    stream->start = MIN(records.offset, stream->end);
    /* perf writes their size last, so it is 0 if perf was killed. */
    stream->is_cut = !records.size || records.size > stream->end - stream->start;
    if (stream->is_cut)
        return;
    read_features(stream, cursor_u64(cursor), records.offset + records.size);
    stream->end = records.offset + records.size;
}

/* Returns the next `size` bytes, or none if the records end before that. */
static struct bytes look_ahead(struct perf_stream *stream, size_t size)
{
    if (size > stream->end - stream->position)
        return (struct bytes){0};
    if (stream->position < stream->window_start ||
        stream->position + size > stream->window_start + stream->window.size) {
        stream->window.size = 0;
        stream->window_start = stream->position;
        struct section next = {.offset = stream->position, .size = MIN(WINDOW_SIZE, stream->end - stream->position)};
        stream->window.size = read_section(stream, next, &stream->window).size;
        if (!stream->window.size) {
            stream->damage = "it cannot be read there";
            return (struct bytes){0};
        }
    }
    return (struct bytes){.data = stream->window.data + (stream->position - stream->window_start), .size = size};
}

static size_t parse_prefix(struct perf_stream *stream, struct bytes prefix, uint32_t *type)
{
    struct cursor cursor = perf_header_cursor(&stream->header, prefix);
    *type = cursor_u32(&cursor);
    cursor_u16(&cursor);
    size_t size = cursor_u16(&cursor);
    if (!cursor.failed && size < PERF_HEADER_SIZE)
        stream->damage = "a record has an impossible size";
    return stream->damage ? 0 : size;
}

static bool next_stored(struct perf_stream *stream, uint32_t *type, struct bytes *record)
{
    if (stream->position == stream->end)
        return false;
    size_t size = parse_prefix(stream, look_ahead(stream, PERF_HEADER_SIZE), type);
    *record = size ? look_ahead(stream, size) : (struct bytes){0};
    stream->is_cut |= !record->size && !stream->damage;
    if (!record->size)
        return false;
    /* Two kinds are followed by data that their size leaves out. */
    struct cursor body = perf_header_cursor(&stream->header, *record);
    cursor_take(&body, PERF_HEADER_SIZE);
    uint64_t more = *type == TYPE_TRACE ? cursor_u64(&body) : 0;
    more = *type == TYPE_TRACING_DATA ? cursor_u32(&body) : more;
    stream->has_trace |= *type == TYPE_TRACE;
    stream->position += size;
    stream->is_cut |= more > stream->end - stream->position;
    stream->position += MIN(more, stream->end - stream->position);
    return true;
}

struct error *perf_stream_open(struct perf_stream *stream, struct input *input)
{
    TRY(input_make_seekable(input, &stream->fd, &stream->end));
    AUTO(buffer_free) struct buffer space = {0};
    struct bytes start =
        read_section(stream, (struct section){.offset = 0, .size = MIN(FILE_HEADER_SIZE, stream->end)}, &space);
    stream->header.is_big_endian = start.size && start.data[0] == '2';
    struct cursor cursor = perf_header_cursor(&stream->header, start);
    cursor_u64(&cursor);
    if (cursor_u64(&cursor) == PIPE_HEADER_SIZE)
        stream->start = PIPE_HEADER_SIZE;
    else
        read_file_header(stream, &cursor);
    /* A build id may come long after the mapping that needs it. */
    stream->position = stream->start;
    uint32_t type;
    for (struct bytes record; next_stored(stream, &type, &record);)
        perf_header_add_record(&stream->header, record);
    stream->position = stream->start;
    stream->damage = NULL;
    return stream->header.events.count
               ? NULL
               : error_new("it is a perf.data, but is cut off or damaged before its list of events; record it again");
}

/* All packed records are one zstd stream, so a record may begin in one of them and end in the next. */
static bool next_unpacked(struct perf_stream *stream, uint32_t *type, struct bytes *record)
{
    struct buffer *unpacked = &stream->unpacked;
    while (stream->unpacker && !stream->damage) {
        struct bytes ready = {.data = (uint8_t *)buffer_text(unpacked) + stream->unpacked_used,
                              .size = unpacked->size - stream->unpacked_used};
        size_t size = parse_prefix(stream, ready, type);
        if (size && size <= ready.size) {
            stream->unpacked_used += size;
            *record = (struct bytes){.data = ready.data, .size = size};
            return true;
        }
        if (!stream->packed.size && !stream->may_unpack_more)
            break;
        buffer_drop_front(unpacked, stream->unpacked_used);
        stream->unpacked_used = 0;
        ZSTD_inBuffer in = {.src = stream->packed.data, .size = stream->packed.size};
        ZSTD_outBuffer out = {.dst = buffer_reserve(unpacked, WINDOW_SIZE), .size = WINDOW_SIZE};
        if (ZSTD_isError(ZSTD_decompressStream(stream->unpacker, &out, &in)))
            stream->damage = "its zstd data cannot be unpacked";
        stream->packed = in.pos < in.size
                             ? (struct bytes){.data = stream->packed.data + in.pos, .size = in.size - in.pos}
                             : (struct bytes){0};
        stream->may_unpack_more = out.pos == out.size;
        unpacked->size += out.pos;
    }
    return false;
}

bool perf_stream_next(struct perf_stream *stream, uint32_t *type, struct bytes *record)
{
    while (!next_unpacked(stream, type, record)) {
        if (stream->damage || !next_stored(stream, type, record)) {
            stream->is_cut |= !stream->damage && stream->unpacked.size > stream->unpacked_used;
            return false;
        }
        if (*type != TYPE_PACKED && *type != TYPE_PACKED_SIZED)
            return true;
        struct cursor body = perf_header_cursor(&stream->header, *record);
        cursor_take(&body, PERF_HEADER_SIZE);
        stream->packed = *type == TYPE_PACKED ? cursor_rest(&body) : cursor_take(&body, cursor_u64(&body));
        if (!stream->unpacker && !(stream->unpacker = ZSTD_createDStream()))
            memory_exhausted();
    }
    return true;
}

void perf_stream_close(struct perf_stream *stream)
{
    perf_header_free(&stream->header);
    buffer_free(&stream->window);
    buffer_free(&stream->unpacked);
    ZSTD_freeDStream(stream->unpacker);
}
