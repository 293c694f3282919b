#include "import/importers.h"

#include "recording/container.h"

#include <ctype.h>

enum { HEAD_SIZE = 256 << 10 };

/* Each of these is defined by one file in the folder of its format. */
extern const struct importer dtrace_samples_importer, dtrace_stacks_importer, hotspot_log_importer, jitdump_importer,
    perf_data_importer, perf_map_importer, perf_script_importer, xctrace_importer;

/* The first that recognises a file reads it, so the formats that are easiest to mistake come last. */
static const struct importer *const importers[] = {
    &perf_data_importer,   &jitdump_importer,        &xctrace_importer,       &hotspot_log_importer,
    &perf_script_importer, &dtrace_samples_importer, &dtrace_stacks_importer, &perf_map_importer};

static const struct importer *first_to_recognise(const struct file_head *head, bool is_binary)
{
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        if (importers[i]->is_binary == is_binary && importers[i]->recognises(head))
            return importers[i];
    return NULL;
}

static const struct importer *recognise_text(struct bytes text)
{
    AUTO(buffer_free) struct buffer copy = {0};
    buffer_add(&copy, text.data, text.size);
    struct file_head head = {.bytes = text};
    for (char *line = buffer_text(&copy), *end = line + text.size, *next; line < end; line = next) {
        size_t length = strcspn(line, "\r\n");
        next = line + length + 1;
        while (length && isspace((uint8_t)line[length - 1]))
            length--;
        line[length] = 0;
        if (length)
            vector_push(&head.lines, line);
    }
    const struct importer *found = first_to_recognise(&head, false);
    vector_free(&head.lines);
    return found;
}

static struct error *refuse_known_foreign_format(const struct file_head *head, const char *name)
{
    static const struct {
        const char *magic, *what;
    } foreign_formats[] = {
        {.magic = FILE_MAGIC, .what = "a recording already; read it with hotasm report"},
        {.magic = "\x28\xb5\x2f\xfd", .what = "packed with zstd; pipe it through zstd -dc, and import \"-\""},
        {.magic = "\xfd\x37zXZ", .what = "packed with xz; pipe it through xz -dc, and import \"-\""},
        {.magic = "BZh", .what = "packed with bzip2; pipe it through bzip2 -dc, and import \"-\""},
        {.magic = "PK\3\4", .what = "a zip archive; unpack it, and import the files in it"},
        {.magic = "\x1f\x8b", .what = "packed with gzip twice; unpack it once"},
    };
    for (size_t i = 0; i < COUNT_OF(foreign_formats); i++)
        if (file_head_starts_with(head, foreign_formats[i].magic))
            return error_new("%s is %s", name, foreign_formats[i].what);
    return NULL;
}

static struct error *unknown_format(const struct input *input, const char *what)
{
    AUTO(buffer_free) struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(importers); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", importers[i]->name);
    return error_new("%s %s; the known formats are: %s", input->name, what, buffer_text(&names));
}

static struct bytes peek_head(struct input *input)
{
    struct bytes head = input_peek(input, HEAD_SIZE);
    return (struct bytes){.data = head.data, .size = MIN(head.size, HEAD_SIZE)};
}

/* A program may print any amount before its log begins. */
static const struct importer *search_text(struct input *input)
{
    for (;;) {
        struct bytes text = peek_head(input);
        const struct importer *found = recognise_text(text);
        if (found || text.size < HEAD_SIZE || memchr(text.data, 0, text.size))
            return found;
        for (size_t passed = 0; passed < HEAD_SIZE / 2;) {
            const char *line = input_line(input);
            if (!line)
                return NULL;
            passed += strlen(line) + 1;
        }
    }
}

struct error *importers_find(struct input *input, const struct importer **importer)
{
    struct file_head head = {.bytes = peek_head(input)};
    TRY(refuse_known_foreign_format(&head, input->name));
    if ((*importer = first_to_recognise(&head, true)))
        return NULL;
    input_decode_text(input);
    if ((*importer = search_text(input)))
        return NULL;
    if (input->failure)
        return error_context(TAKE(input->failure), "cannot import %s", input->name);
    if (input->is_cut)
        return unknown_format(input, "is a gzip file that was cut off before anything known");
    return unknown_format(input, head.bytes.size ? "is in no format that hotasm imports" : "is empty");
}
