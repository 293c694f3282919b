#include "recording/writer.h"

#include "base/file.h"
#include "base/map.h"
#include "recording/container.h"

#include <zstd.h>

enum { FRAME_TARGET_SIZE = 1 << 20, SAMPLES_PER_FRAME = 1 << 16, COMPRESSION_LEVEL = 1, SKIPPABLE_HEADER_SIZE = 8 };

/* With FRAME_TARGET_SIZE and SAMPLES_PER_FRAME, it keeps a frame far below the format's limit. */
enum { CALLERS_PER_FRAME = 1 << 19 };

/*
 * A reader goes over a block several times, and this many samples stay in its cache. A block with stacks is not split,
 * since each part would have to repeat the callers that its samples share.
 */
enum { STACKLESS_BLOCK = 4096 };

/* The samples of one thread and event that wait for the next frame. */
struct stream {
    enum record_type type;
    sample_vector samples;
    struct stack_tree stacks;
};

struct writer {
    int fd;
    char *path;
    int failure;
    uint64_t time_unit, code_ids, sample_count, file_size;
    uint32_t sequence;
    ZSTD_CCtx *compressor;
    struct buffer preamble; /* Every frame repeats these records, so that each makes sense without the first. */
    struct buffer records, output;
    VECTOR(struct stream) streams;
    struct map stream_numbers;
    size_t waiting_samples, waiting_callers;
    struct code_observer observer;
};

struct writer *writer_new(int fd, const char *path, uint64_t time_unit)
{
    struct writer *writer = memory_zeroed(1, sizeof *writer);
    *writer = (struct writer){.fd = fd, .path = string_copy(path), .time_unit = time_unit};
    writer->compressor = ZSTD_createCCtx();
    if (!writer->compressor)
        memory_exhausted();
    buffer_add(&writer->output, FILE_MAGIC, FILE_MAGIC_SIZE);
    buffer_add_u32(&writer->output, FORMAT_VERSION);
    buffer_add_u32(&writer->output, container_checksum(writer->output.data, writer->output.size));
    return writer;
}

static void stream_free(struct stream *stream)
{
    vector_free(&stream->samples);
    stack_tree_free(&stream->stacks);
}

static void encode_samples(struct writer *writer)
{
    AUTO(buffer_free) struct buffer block = {0};
    vector_each (stream, &writer->streams) {
        size_t count = stream->samples.count, step = stream->stacks.innermost.count ? count : STACKLESS_BLOCK;
        for (size_t at = 0; at < count; at += step) {
            block.size = 0;
            samples_encode(&block, stream->samples.items + at, MIN(step, count - at), writer->time_unit,
                           &stream->stacks);
            record_encode(&writer->records, &(struct record){.type = stream->type, .samples = buffer_bytes(&block)});
        }
        stream_free(stream);
    }
    writer->streams.count = writer->waiting_samples = writer->waiting_callers = 0;
    map_free(&writer->stream_numbers);
}

/* Pads the body with one of zstd's skippable frames, and returns its new size. */
static size_t pad_to_expansion_limit(uint8_t *body, size_t stored, size_t plain)
{
    if (plain <= stored * EXPANSION_LIMIT)
        return stored;
    const uint32_t header[] = {ZSTD_MAGIC_SKIPPABLE_START, (uint32_t)(plain / EXPANSION_LIMIT - stored)};
    memcpy(body + stored, header, sizeof header);
    memset(body + stored + sizeof header, 0, header[1]);
    return stored + sizeof header + header[1];
}

static void encode_frame(struct writer *writer)
{
    struct buffer *records = &writer->records, *output = &writer->output;
    if (writer->sequence)
        buffer_add(records, writer->preamble.data, writer->preamble.size);
    size_t bound = ZSTD_compressBound(records->size) + SKIPPABLE_HEADER_SIZE;
    uint8_t *header = buffer_reserve(output, FRAME_HEADER_SIZE + bound), *body = header + FRAME_HEADER_SIZE;
    size_t stored = ZSTD_compressCCtx(writer->compressor, body, bound, records->data, records->size, COMPRESSION_LEVEL);
    if (ZSTD_isError(stored))
        memory_exhausted();
    stored = pad_to_expansion_limit(body, stored, records->size);
    buffer_add(output, FRAME_MAGIC, FRAME_MAGIC_SIZE);
    buffer_add_u32(output, writer->sequence++);
    buffer_add_u32(output, (uint32_t)stored);
    buffer_add_u32(output, (uint32_t)records->size);
    buffer_add_u32(output, container_checksum(body, stored));
    buffer_add_u32(output, container_checksum(header, FRAME_HEADER_SIZE - 4));
    output->size += stored;
    records->size = 0;
}

static void write_frame(struct writer *writer)
{
    encode_samples(writer);
    if (writer->records.size)
        encode_frame(writer);
    if (!writer->failure)
        writer->failure = file_write_all(writer->fd, writer->output.data, writer->output.size);
    writer->file_size += writer->output.size;
    writer->output.size = 0;
}

void writer_observe_code(struct writer *writer, struct code_observer observer)
{
    writer->observer = observer;
}

void writer_add(struct writer *writer, const struct record *record)
{
    if (record->type == RECORD_CODE && writer->observer.stored)
        writer->observer.stored(writer->observer.context, &record->code);
    bool repeated = record->type == RECORD_EVENT || record->type == RECORD_START ||
                    (record->type == RECORD_PROPERTY && strcmp(record->property.key, "architecture") == 0);
    if (repeated)
        record_encode(&writer->preamble, record);
    record_encode(&writer->records, record);
    if (writer->records.size >= FRAME_TARGET_SIZE)
        write_frame(writer);
}

/*
 * Adds the stack of the stream's last sample. Once one sample has a stack, all of the block have one, if only an empty
 * one.
 */
static void add_stack(struct stream *stream, const struct sample *sample)
{
    uint32_t number = 0;
    for (uint32_t i = MIN(sample->caller_count, STACK_DEPTH_LIMIT); i-- > 0;) {
        struct caller caller = sample_caller(sample, i);
        caller.outer = number;
        number = stack_tree_add(&stream->stacks, caller);
    }
    while (stream->stacks.innermost.count < stream->samples.count)
        vector_push(&stream->stacks.innermost, 0);
    *vector_last(&stream->stacks.innermost) = number;
}

static void add_to_stream(struct writer *writer, enum record_type type, const struct sample *sample)
{
    uint64_t thread = (uint64_t)sample->pid << 32 | sample->tid, kind = (uint64_t)type << 16 | sample->event;
    uint64_t number = map_get(&writer->stream_numbers, thread, kind);
    if (!number) {
        vector_push(&writer->streams, {.type = type});
        number = writer->streams.count;
        map_set(&writer->stream_numbers, thread, kind, number);
    }
    struct stream *stream = &writer->streams.items[number - 1];
    size_t callers_before = stream->stacks.callers.count;
    vector_push(&stream->samples, *sample);
    if (sample->callers || stream->stacks.innermost.count)
        add_stack(stream, sample);
    writer->waiting_callers += stream->stacks.callers.count - callers_before;
    if (++writer->waiting_samples >= SAMPLES_PER_FRAME || writer->waiting_callers >= CALLERS_PER_FRAME)
        write_frame(writer);
}

void writer_add_sample(struct writer *writer, const struct sample *sample)
{
    writer->sample_count++;
    add_to_stream(writer, RECORD_SAMPLES, sample);
}

void writer_add_wait(struct writer *writer, const struct sample *wait)
{
    add_to_stream(writer, RECORD_WAITS, wait);
}

void writer_add_property(struct writer *writer, const char *key, const char *value)
{
    writer_add(writer, &(struct record){.type = RECORD_PROPERTY, .property = {.key = key, .value = value}});
}

void writer_add_diagnostic(struct writer *writer, enum diagnostic_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = string_vformat(format, arguments);
    va_end(arguments);
    writer_add(writer, &(struct record){.type = RECORD_DIAGNOSTIC,
                                        .diagnostic = {.code = diagnostic_code(kind), .message = message}});
}

uint64_t writer_new_code_id(struct writer *writer)
{
    return ++writer->code_ids;
}

uint64_t writer_sample_count(const struct writer *writer)
{
    return writer->sample_count;
}

uint64_t writer_file_size(const struct writer *writer)
{
    return writer->file_size;
}

struct error *writer_flush(struct writer *writer)
{
    write_frame(writer);
    return writer->failure ? error_system(writer->failure, "cannot write \"%s\"", writer->path) : NULL;
}

struct error *writer_finish_run(struct writer *writer, const struct end_record *end)
{
    encode_samples(writer);
    writer_add(writer, &(struct record){.type = RECORD_END, .end = *end});
    return writer_flush(writer);
}

struct error *writer_finish(struct writer *writer, uint64_t end_time)
{
    return writer_finish_run(writer, &(struct end_record){.time = end_time});
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    vector_each (stream, &writer->streams)
        stream_free(stream);
    vector_free(&writer->streams);
    map_free(&writer->stream_numbers);
    buffer_free(&writer->preamble);
    buffer_free(&writer->records);
    buffer_free(&writer->output);
    ZSTD_freeCCtx(writer->compressor);
    free(writer->path);
    free(writer);
}
