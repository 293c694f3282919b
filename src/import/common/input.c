#include "import/common/input.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { READ_SIZE = 128 << 10 };

struct input_stream {
    gzFile file;
    int fd, copy_fd;
    bool is_whole_file, has_ended, is_decoding;
    iconv_t decoder;
    size_t unit; /* A code unit of the encoding has this many bytes. */
    struct buffer undecoded, ready, line;
    size_t used; /* This many bytes of `ready` are consumed. */
};

struct error *input_open(const char *path, struct input **opened)
{
    bool is_standard = text_equal(path, "-");
    AUTO_FREE char *name = is_standard ? string_copy("standard input") : string_format("\"%s\"", path);
    AUTO_CLOSE int fd = is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status))
        return error_system(errno, "cannot open %s", name);
    if (S_ISDIR(status.st_mode))
        return error_new("%s is a folder; %s", name,
                         strstr(path, ".trace")
                             ? "export its table of samples with xctrace export, and import the XML"
                             : "name the files in it (of perf record --threads: perf script's text)");
    if (isatty(fd))
        return error_new("%s is a terminal; pipe a file into hotasm, or name it", name);
    struct input_stream stream = {.fd = fd, .copy_fd = -1};
    stream.is_whole_file = S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0;
    if (!(stream.file = gzdopen(file_take(&fd), "rb")))
        memory_exhausted();
    struct input input = {.path = is_standard ? NULL : string_copy(path),
                          .name = TAKE(name),
                          .date = S_ISREG(status.st_mode) ? date_of(status.st_mtim) : date_now(),
                          .stream = memory_copy(&stream, sizeof stream)};
    *opened = memory_copy(&input, sizeof input);
    return NULL;
}

static void read_into(struct input *input, struct buffer *out)
{
    int got = gzread(input->stream->file, buffer_reserve(out, READ_SIZE), READ_SIZE), reason = errno, status;
    out->size += (size_t)MAX(got, 0);
    if (got > 0)
        return;
    input->stream->has_ended = true;
    gzerror(input->stream->file, &status);
    if (status == Z_BUF_ERROR)
        input->is_cut = true;
    else if (status == Z_ERRNO)
        input->failure = error_system(reason, "cannot read it");
    else if (status != Z_OK)
        input->failure = error_new("its gzip data is damaged; copy or compress it again");
}

static void decode(struct input_stream *stream)
{
    char *from = (char *)stream->undecoded.data;
    size_t left = stream->undecoded.size, room = 2 * left;
    char *to = (char *)buffer_reserve(&stream->ready, room + 1);
    while (left && iconv(stream->decoder, &from, &left, &to, &room) == (size_t)-1 && errno == EILSEQ &&
           left >= stream->unit) {
        from += stream->unit;
        left -= stream->unit;
        *to++ = '?';
        room--;
    }
    stream->ready.size = (size_t)((uint8_t *)to - stream->ready.data);
    buffer_drop_front(&stream->undecoded, stream->undecoded.size - left);
}

struct bytes input_peek(struct input *input, size_t size)
{
    struct input_stream *stream = input->stream;
    while (stream->ready.size - stream->used < size && !stream->has_ended) {
        buffer_drop_front(&stream->ready, stream->used);
        stream->used = 0;
        read_into(input, stream->is_decoding ? &stream->undecoded : &stream->ready);
        if (stream->is_decoding)
            decode(stream);
    }
    size_t left = stream->ready.size - stream->used;
    return (struct bytes){.data = left ? stream->ready.data + stream->used : NULL, .size = left};
}

void input_consume(struct input *input, size_t size)
{
    input->stream->used += size;
}

void input_decode_text(struct input *input)
{
    static const struct {
        const char *name, *mark;
        size_t unit;
    } encodings[] = {{.name = "UTF-32LE", .mark = "\xff\xfe\0\0", .unit = 4},
                     {.name = "UTF-16LE", .mark = "\xff\xfe", .unit = 2},
                     {.name = "UTF-16BE", .mark = "\xfe\xff", .unit = 2}};
    struct input_stream *stream = input->stream;
    struct bytes start = input_peek(input, 4);
    for (size_t i = 0; i < COUNT_OF(encodings) && !stream->is_decoding; i++) {
        if (start.size < encodings[i].unit || memcmp(start.data, encodings[i].mark, encodings[i].unit) != 0)
            continue;
        stream->decoder = iconv_open("UTF-8", encodings[i].name);
        if ((intptr_t)stream->decoder == -1) {
            input->failure =
                error_new("it is %s, which this system cannot convert; save it as UTF-8", encodings[i].name);
            return;
        }
        stream->is_decoding = true;
        stream->unit = encodings[i].unit;
        stream->undecoded = stream->ready;
        stream->ready = (struct buffer){0};
        decode(stream);
    }
    while ((start = input_peek(input, 3)).size >= 3 && memcmp(start.data, "\xef\xbb\xbf", 3) == 0)
        input_consume(input, 3);
}

static size_t length_of_line(struct bytes text)
{
    size_t length = 0;
    while (length < text.size && text.data[length] != '\n' && text.data[length] != '\r')
        length++;
    return length;
}

/* Converting a file twice gives CR CR LF, which is one line end. */
static void consume_line_end(struct input *input)
{
    static const char *const ends[] = {"\r\r\n", "\r\n", "\r", "\n"};
    struct bytes text = input_peek(input, 3);
    for (size_t i = text.data[0] == '\n' ? 3 : 0; i < COUNT_OF(ends); i++)
        if (text.size >= strlen(ends[i]) && memcmp(text.data, ends[i], strlen(ends[i])) == 0) {
            input_consume(input, strlen(ends[i]));
            return;
        }
}

char *input_line(struct input *input)
{
    struct buffer *line = &input->stream->line;
    for (struct bytes text; (text = input_peek(input, 1)).size;) {
        line->size = 0;
        size_t length;
        do {
            length = length_of_line(text);
            if (line->size <= INPUT_LINE_LIMIT)
                buffer_add(line, text.data, length);
            input_consume(input, length);
        } while (length == text.size && (text = input_peek(input, 1)).size);
        if (text.size)
            consume_line_end(input);
        input->line++;
        bool is_too_long = line->size > INPUT_LINE_LIMIT;
        /* DOS ends a file with Ctrl-Z. */
        while (line->size && (isspace(line->data[line->size - 1]) || line->data[line->size - 1] == '\x1a'))
            line->size--;
        input->ends_whole = false;
        input->line_is_unfinished = !text.size && line->size;
        char *result = buffer_text(line);
        if (!is_too_long && strlen(result) == line->size)
            return result;
        input_skip_line(input);
    }
    return NULL;
}

void input_skip_line(struct input *input)
{
    if (!input->skipped_lines++)
        input->first_skipped_line = input->line;
}

static struct error *copy_to_disk(struct input *input)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    AUTO_FREE char *path = string_format("%s/hotasm-import-XXXXXX", folder);
    int fd = input->stream->copy_fd = mkstemp(path), failure = fd < 0 ? errno : 0;
    if (fd >= 0)
        unlink(path);
    for (struct bytes part; !failure && (part = input_peek(input, 1)).size; input_consume(input, part.size))
        failure = file_write_all(fd, part.data, part.size);
    return failure ? error_advice(error_system(failure, "cannot keep a copy in \"%s\"", folder),
                                  "set TMPDIR, or import a plain file")
                   : NULL;
}

struct error *input_make_seekable(struct input *input, int *fd, uint64_t *size)
{
    struct input_stream *stream = input->stream;
    bool is_plain = stream->is_whole_file && gzdirect(stream->file);
    if (!is_plain)
        TRY(copy_to_disk(input));
    *fd = is_plain ? stream->fd : stream->copy_fd;
    struct stat status;
    if (fstat(*fd, &status))
        return error_system(errno, "cannot read it");
    *size = (uint64_t)status.st_size;
    return NULL;
}

void input_free(struct input *input)
{
    if (!input)
        return;
    struct input_stream *stream = input->stream;
    gzclose(stream->file);
    file_close(&stream->copy_fd);
    if (stream->is_decoding)
        iconv_close(stream->decoder);
    buffer_free(&stream->undecoded);
    buffer_free(&stream->ready);
    buffer_free(&stream->line);
    free(stream);
    error_free(input->failure);
    free(input->path);
    free(input->name);
    free(input);
}
