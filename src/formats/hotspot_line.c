#include "formats/hotspot_line.h"

#include "base/text.h"

#include <ctype.h>

#define BLANKS " \t"
#define DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdefABCDEF"

enum { SHORTEST_ADDRESS = 8, LONGEST_ADDRESS = 16 };

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t length = strlen(text); length && isblank((uint8_t)text[length - 1]);)
        text[--length] = 0;
    return text;
}

static char *after(char *text, const char *mark)
{
    char *found = text ? strstr(text, mark) : NULL;
    return found ? found + strlen(mark) : NULL;
}

/* Ends `text` at `mark`, and gives what follows that, or NULL. */
static char *cut(char *text, const char *mark)
{
    char *rest = after(text, mark);
    if (rest)
        *(rest - strlen(mark)) = 0;
    return rest;
}

void hotspot_unescape(char *line)
{
    static const struct {
        const char *entity;
        char plain;
    } entities[] = {{.entity = "&apos;", .plain = '\''},
                    {.entity = "&quot;", .plain = '"'},
                    {.entity = "&lt;", .plain = '<'},
                    {.entity = "&gt;", .plain = '>'},
                    {.entity = "&amp;", .plain = '&'}};
    char *to = strchr(line, '&');
    for (const char *from = to; from && (*to = *from++); to++)
        for (size_t i = 0; from[-1] == '&' && i < COUNT_OF(entities); i++)
            if (text_starts_with(from - 1, entities[i].entity)) {
                *to = entities[i].plain;
                from += strlen(entities[i].entity) - 1;
            }
}

bool hotspot_bytes_parse(const char *text, struct buffer *bytes)
{
    size_t before = bytes->size;
    for (; *text; text += strspn(text, " |")) {
        size_t digits = strspn(text, HEX_DIGITS);
        if (digits != 2 && digits != 4) {
            bytes->size = before;
            return false;
        }
        for (; digits; digits -= 2, text += 2)
            buffer_add_byte(bytes, (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16));
    }
    return bytes->size > before;
}

bool hotspot_frame_parse(char *comment, struct hotspot_frame *frame)
{
    char *at = strrchr(comment, '@');
    if (!text_starts_with(comment, "- ") || !at)
        return false;
    char *method = comment + strlen("- "), *line = after(at, "(line ");
    *frame = (struct hotspot_frame){.method = text_starts_with(method, "(reexecute) ") ? after(method, " ") : method,
                                    .bci = (int32_t)MAX(MIN(strtol(at + 1, NULL, 10), UINT16_MAX), -1),
                                    .line = line ? (uint32_t)MAX(strtol(line, NULL, 10), 0) : 0};
    *at = 0;
    return true;
}

static bool parse_address(char *line, struct hotspot_line *parsed)
{
    char *number = strstr(line, "0x");
    size_t digits = number ? strspn(number + 2, HEX_DIGITS) : 0;
    if (digits < SHORTEST_ADDRESS || digits > LONGEST_ADDRESS || number[2 + digits] != ':' || !number[3 + digits])
        return false;
    char *text = number + 3 + digits, *comment = cut(text, ";");
    *parsed = (struct hotspot_line){.kind = HOTSPOT_ADDRESS,
                                    .address = strtoull(number, NULL, 16),
                                    .text = trim(text),
                                    .comment = comment ? trim(comment) : NULL};
    return true;
}

/* Parses "[0xA,0xB]" or "[0xA, 0xB[". Returns what follows it, or NULL. */
static char *parse_range(char *text, struct code_record *code)
{
    char *end;
    uint64_t start = strtoull(text + 1, &end, 16), limit = *end == ',' ? strtoull(end + 1, &end, 16) : 0;
    if ((*end != ']' && *end != '[') || limit < start || limit - start > CODE_SIZE_LIMIT)
        return NULL;
    code->address = start;
    code->size = limit - start;
    return end + 1;
}

static void set_compiler(struct code_record *code, const char *compiler)
{
    static const enum code_producer compilers[] = {PRODUCER_C1, PRODUCER_C2, PRODUCER_JVMCI};
    enum code_producer producer = code->flags & CODE_NATIVE_WRAPPER ? PRODUCER_STUB : PRODUCER_JIT;
    for (size_t i = 0; compiler && i < COUNT_OF(compilers); i++)
        if (strcasecmp(compiler, code_producer_name(compilers[i])) == 0)
            producer = compilers[i];
    code->producer_name = code_producer_name(producer);
}

/* Parses "c2)  95  9 %!  4  Hot::sum @ 4 (29 bytes)": the time, the id, some marks, and the tier if there are tiers. */
static bool parse_compilation(char *text, struct code_record *code)
{
    char *at = cut(text, ")"), *colons = at ? strstr(at, "::") : NULL;
    uint64_t numbers[3] = {0};
    size_t count = 0, length;
    for (; colons && (length = strcspn(at, BLANKS)) < (size_t)(colons - at); at += length + 1) {
        if (length && strspn(at, DIGITS) == length && count < COUNT_OF(numbers))
            numbers[count++] = strtoull(at, NULL, 10);
        code->flags |= memchr(at, '%', length) ? CODE_OSR : 0;
    }
    if (!colons)
        return false;
    code->flags |= strstr(colons, "(native)") ? CODE_NATIVE_WRAPPER : 0;
    code->flags |= numbers[2] ? CODE_HAS_TIER : 0;
    code->compile_id = numbers[count > 1];
    code->tier = numbers[2];
    cut(colons, "(");
    const char *bci = cut(colons, " @ ");
    code->osr_bci = bci ? strtoull(bci, NULL, 10) : 0;
    code->name = trim(at);
    set_compiler(code, text);
    return true;
}

/* Makes "java.lang.String::length" at `name`, which has room since the class and the method came from there. */
static const char *join_name(char *name, const char *class_name, const char *method)
{
    AUTO_FREE char *joined = string_format("%s::%s", class_name, method);
    for (char *at = joined; at < joined + strlen(class_name); at++)
        *at = *at == '/' && !isdigit((uint8_t)at[1]) ? '.' : *at;
    return memcpy(name, joined, strlen(joined) + 1);
}

/* Parses "{0x7f..} 'sum' '()I' in 'Hot'". */
static bool parse_method(char *line, struct code_record *code)
{
    char *method = after(line, "'"), *signature = cut(method, "' '"), *class_name = cut(signature, "' in '");
    if (!cut(class_name, "'"))
        return false;
    AUTO_FREE char *kept = string_copy(signature);
    code->name = join_name(line, class_name, method);
    code->signature = memcpy(line + strlen(line) + 1, kept, strlen(kept) + 1);
    return true;
}

static uint64_t number_after(char *line, const char *mark)
{
    const char *found = after(line, mark);
    return found ? strtoull(found, NULL, 0) : 0;
}

static bool parse_nmethod(char *line, struct code_record *code)
{
    code->address = number_after(line, " entry='");
    code->size = number_after(line, " address='") + number_after(line, " size='") - code->address;
    code->compile_id = number_after(line, " compile_id='");
    code->tier = number_after(line, " level='");
    code->flags = (code->tier ? CODE_HAS_TIER : 0) | (strstr(line, "_kind='osr'") ? CODE_OSR : 0) |
                  (strstr(line, "_kind='c2n'") ? CODE_NATIVE_WRAPPER : 0);
    char *compiler = after(line, " compiler='"), *class_name = after(line, " method='");
    cut(compiler, "'");
    set_compiler(code, compiler);
    cut(class_name, "'");
    char *method = cut(class_name, " "), *signature = method ? strstr(method, " (") : NULL;
    if (!signature || !code->size || code->size > CODE_SIZE_LIMIT || code->address + code->size < code->address)
        return false;
    *signature = 0;
    code->signature = signature + 1;
    code->name = join_name(line, class_name, method);
    return true;
}

/*
 * Parses "StubRoutines::fence [0xA, 0xB] (7 bytes)", "Decoding RuntimeStub - name 0xC [0xA, 0xB] (96 bytes)", the same
 * without a range, or, for the interpreter, "iload  21 iload  [0xA, 0xB]  168 bytes".
 */
static bool parse_stub(char *line, struct code_record *code)
{
    bool is_blob = text_starts_with(line, "Decoding "), is_handler = strstr(line, "argument handler #");
    char *range = strstr(line, "[0x"), *rest = range ? parse_range(range, code) : NULL;
    if (rest ? !strstr(rest, " bytes") : !is_handler && !(is_blob && strstr(line, " 0x")))
        return false;
    code->producer_name =
        code_producer_name(is_blob || !rest || strchr(rest, '(') ? PRODUCER_STUB : PRODUCER_INTERPRETER);
    static const char *const prefixes[] = {"Decoding ", "RuntimeStub - ", "CodeBlob, name: "};
    static const char *const suffixes[] = {"[0x", " 0x", ", at ", "  ", " for: "};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        line += text_starts_with(line, prefixes[i]) ? strlen(prefixes[i]) : 0;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        cut(line, suffixes[i]);
    code->name = trim(line);
    return true;
}

static bool is_label(const char *line)
{
    return *line == '[' && isupper((uint8_t)line[1]) && text_ends_with(line, "]") && !strchr(line, '=') &&
           !strstr(line, "0x");
}

struct hotspot_line hotspot_line_parse(char *line)
{
    struct hotspot_line parsed = {.kind = HOTSPOT_OTHER};
    line += strspn(line, BLANKS);
    char *found;
    if (text_starts_with(line, ";;") || is_label(line) || text_starts_with(line, "# parm") ||
        text_starts_with(line, "# this:") || (*line == '#' && text_ends_with(line, "(sp of caller)")))
        return (struct hotspot_line){.kind = HOTSPOT_LEAD_IN, .comment = trim(line + strspn(line, ";#"))};
    if (*line == ';')
        return (struct hotspot_line){.kind = HOTSPOT_COMMENT, .comment = trim(line + 1)};
    if (parse_address(line, &parsed))
        return parsed;
    /* The JVM does not always end a line before it begins these. */
    if ((found = after(line, "Compiled method ("))) {
        parsed.kind = parse_compilation(found, &parsed.code) ? HOTSPOT_COMPILATION : HOTSPOT_OTHER;
    } else if ((found = strstr(line, "<nmethod "))) {
        parsed.kind = parse_nmethod(found, &parsed.code) ? HOTSPOT_NMETHOD : HOTSPOT_OTHER;
    } else if (strstr(line, "Decoding compiled method 0x")) {
        parsed.kind = HOTSPOT_DECODING;
    } else if (text_starts_with(line, "# {method}")) {
        parsed.kind = parse_method(line, &parsed.code) ? HOTSPOT_METHOD : HOTSPOT_OTHER;
    } else if ((text_starts_with(line, "main code ") || text_starts_with(line, "stub code ")) && strchr(line, '[')) {
        parsed.kind = parse_range(strchr(line, '['), &parsed.code) ? HOTSPOT_SECTION : HOTSPOT_OTHER;
        parsed.text = line;
    } else if (*line != '<' && parse_stub(line, &parsed.code)) {
        parsed.kind = HOTSPOT_STUB;
    }
    return parsed;
}
