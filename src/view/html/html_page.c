#include "view/html/html_page.h"

#include "analyze/model/notes.h"
#include "base/text.h"
#include "view/common/gzip.h"

#define DATA_MARK "@DATA@"

extern const char html_template[];

void html_write_text(struct json *json, const char *key, const char *text)
{
    AUTO(buffer_free) struct buffer printable = {0};
    text_add_printable(&printable, text ? text : "", false);
    json_string(json, key, text ? buffer_text(&printable) : NULL);
}

static void write_kinds(struct json *json, const char *key, const struct kind_info *kinds, size_t count)
{
    json_open(json, key, '[');
    for (const struct kind_info *kind = kinds; kind < kinds + count; kind++) {
        json_open(json, NULL, '{');
        json_string(json, "name", kind->name);
        json_string(json, "title", kind->title);
        json_string(json, "explanation", kind->explanation);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void html_data_open(struct json *json, const char *key, const char *page, const struct diagnostic *diagnostics,
                    size_t count)
{
    json_open(json, key, '{');
    json_string(json, "page", page);
    json_string(json, "version", HOTASM_VERSION);
    write_kinds(json, "noteKinds", note_kinds, NOTE_KIND_COUNT);
    write_kinds(json, "timeKinds", time_kinds, TIME_KIND_COUNT);
    write_kinds(json, "timeParts", time_parts, TIME_PART_COUNT);
    json_open(json, "diagnostics", '[');
    for (size_t i = 0; i < count; i++) {
        json_open(json, NULL, '{');
        html_write_text(json, "code", diagnostics[i].code);
        html_write_text(json, "message", diagnostics[i].message);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_base64(struct buffer *out, struct bytes bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t count = MIN(bytes.size - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)bytes.data[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            buffer_add_byte(out, i <= count ? (uint8_t)digits[group >> (18 - 6 * i) & 63] : '=');
    }
}

void html_page_add(struct buffer *out, struct bytes json)
{
    AUTO(buffer_free) struct buffer packed = {0};
    gzip_add(&packed, json);
    const char *mark = strstr(html_template, DATA_MARK);
    buffer_add(out, html_template, (size_t)(mark - html_template));
    add_base64(out, buffer_bytes(&packed));
    buffer_print(out, mark + strlen(DATA_MARK));
}
