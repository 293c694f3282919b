#include "capture/kernel/kallsyms.h"

#include "base/cursor.h"
#include "base/file.h"

/* The list has no sizes, so a symbol ends at the next one, or after more than any kernel function takes. */
enum { READ_SIZE = 64 * 1024, FUNCTION_SIZE_LIMIT = 128 * 1024 };

enum { NOTES_SIZE_LIMIT = 64 * 1024, NOTE_BUILD_ID = 3 };

struct bytes kernel_build_id(const char *root, struct buffer *notes)
{
    AUTO_FREE char *path = string_format("%s/sys/kernel/notes", root);
    AUTO_CLOSE int fd = file_open_regular(path);
    file_read_some(fd, NOTES_SIZE_LIMIT, notes);
    for (struct cursor cursor = cursor_over(buffer_bytes(notes)); cursor_left(&cursor);) {
        uint64_t name_size = cursor_u32(&cursor), size = cursor_u32(&cursor), type = cursor_u32(&cursor);
        struct bytes name = cursor_take(&cursor, (name_size + 3) / 4 * 4), contents = cursor_take(&cursor, size);
        cursor_take(&cursor, -size % 4);
        if (type == NOTE_BUILD_ID && bytes_equal(name, (struct bytes){.data = (const uint8_t *)"GNU", .size = 4}))
            return contents;
    }
    return (struct bytes){0};
}

void kallsyms_open(struct kallsyms *kallsyms, const char *path)
{
    *kallsyms = (struct kallsyms){.fd = file_open_regular(path)};
}

/* A line is "ffffffff81000000 T name", perhaps followed by a tab and a module. */
static void parse_line(struct kallsyms *kallsyms, const char *line)
{
    char *rest;
    uint64_t address = strtoull(line, &rest, 16);
    if (!address || rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]) || rest[2] != ' ')
        return;
    size_t length = strcspn(rest + 3, " \t");
    char *name = memcpy(arena_zeroed(&kallsyms->names, length + 1, 1), rest + 3, length);
    if (strcmp(name, "_text") == 0)
        kallsyms->image_start = address;
    if (strcmp(name, "_stext") == 0)
        kallsyms->text_start = address;
    if (strcmp(name, "_etext") == 0)
        kallsyms->text_end = address;
    uint64_t end = address + MIN(FUNCTION_SIZE_LIMIT, UINT64_MAX - address);
    vector_push(&kallsyms->symbols, {.start = address, .end = end, .name = name, .is_local = rest[1] == 't'});
}

static void read_more(struct kallsyms *kallsyms)
{
    struct buffer *unparsed = &kallsyms->unparsed;
    size_t before = unparsed->size, parsed = 0;
    if (file_read_some(kallsyms->fd, READ_SIZE, unparsed) || unparsed->size == before)
        file_close(&kallsyms->fd);
    char *text = buffer_text(unparsed);
    for (char *end; (end = strchr(text + parsed, '\n')); parsed = (size_t)(end + 1 - text)) {
        *end = 0;
        parse_line(kallsyms, text + parsed);
    }
    buffer_drop_front(unparsed, parsed);
}

/* The kernel's own symbols come first and in order. Those of modules and BPF programs follow in no order. */
static bool has_read_past(const struct kallsyms *kallsyms, uint64_t address)
{
    if (!kallsyms->text_start || address < kallsyms->text_start)
        return false;
    return address < (kallsyms->text_end ? kallsyms->text_end : vector_last(&kallsyms->symbols)->start);
}

const struct symbol *kallsyms_find(struct kallsyms *kallsyms, uint64_t address)
{
    size_t before = kallsyms->symbols.count;
    while (kallsyms->fd >= 0 && !has_read_past(kallsyms, address))
        read_more(kallsyms);
    if (kallsyms->symbols.count != before)
        symbol_table_seal(&kallsyms->symbols);
    return symbol_table_find(&kallsyms->symbols, address);
}

void kallsyms_close(struct kallsyms *kallsyms)
{
    file_close(&kallsyms->fd);
    buffer_free(&kallsyms->unparsed);
    arena_free(&kallsyms->names);
    vector_free(&kallsyms->symbols);
}
