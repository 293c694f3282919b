#include "formats/perf_script.h"

#include "base/clock.h"
#include "base/text.h"

#include <ctype.h>

#define BLANKS " \t"
#define DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdef"

/* A thread's name has at most 15 bytes, but some tools that imitate perf print more. */
enum { WORD_LIMIT = 24, ADDRESS_DIGITS = 16, COMMAND_WIDTH = 16, PERIOD_WIDTH = 10 };

struct word {
    char *text;
    size_t length;
};

static bool is_number(struct word word)
{
    size_t sign = *word.text == '-';
    return word.length > sign && strspn(word.text + sign, DIGITS) == word.length - sign;
}

/* Recognises "12" or "12/34". */
static bool is_thread(struct word word)
{
    char *slash = memchr(word.text, '/', word.length);
    size_t first = slash ? (size_t)(slash - word.text) : word.length;
    return is_number((struct word){.text = word.text, .length = first}) &&
           (!slash || is_number((struct word){.text = slash + 1, .length = word.length - first - 1}));
}

static bool is_cpu(struct word word)
{
    return word.length > 2 && *word.text == '[' && word.text[word.length - 1] == ']' &&
           is_number((struct word){.text = word.text + 1, .length = word.length - 2});
}

/* Recognises "123.456:", with a comma in some locales. */
static bool is_time(struct word word)
{
    size_t whole = strspn(word.text, DIGITS);
    return whole && whole + 2 < word.length && strchr(".,", word.text[whole]) && word.text[word.length - 1] == ':' &&
           strspn(word.text + whole + 1, DIGITS) == word.length - whole - 2;
}

static bool is_event(struct word word)
{
    return word.length > 2 && word.text[word.length - 1] == ':' && word.text[word.length - 2] != ':' &&
           (isalpha((uint8_t)*word.text) || *word.text == '_');
}

/* Recognises the misc field, which has letters for the processor's mode. */
static bool is_mode(struct word word)
{
    return word.length <= 3 && strspn(word.text, "KUHGgMESp") == word.length;
}

static uint64_t parse_time(const char *text)
{
    char *fraction;
    uint64_t time = strtoull(text, &fraction, 10) * SECOND;
    for (uint64_t unit = SECOND / 10; isdigit((uint8_t) * ++fraction); unit /= 10)
        time += unit * (uint64_t)(*fraction - '0');
    return time;
}

static size_t split(char *line, struct word *words)
{
    size_t count = 0;
    for (line += strspn(line, BLANKS); *line && count < WORD_LIMIT; line += strspn(line, BLANKS)) {
        words[count] = (struct word){.text = line, .length = strcspn(line, BLANKS)};
        line += words[count++].length;
    }
    return count;
}

static bool is_hex(struct word word)
{
    return strspn(word.text, HEX_DIGITS) == word.length;
}

/* Returns the number of columns from the end of the word before this one to its own end. */
static size_t field_width(const struct word *word)
{
    return (size_t)(word->text + word->length - (word[-1].text + word[-1].length));
}

/* An address has two blanks before its field. */
static bool is_aligned_address(const struct word *word)
{
    return is_hex(*word) && field_width(word) == ADDRESS_DIGITS + 2;
}

/* A command may hold anything, so the fields are read outwards from the first that is unmistakable. */
static size_t find_anchor(const char *line, const struct word *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_time(words[i]))
            return i;
    for (size_t i = 0; i < count; i++) {
        bool follows_number = i && (is_thread(words[i - 1]) || is_cpu(words[i - 1]));
        bool precedes_address = i + 1 < count && strspn(words[i + 1].text, HEX_DIGITS) == words[i + 1].length;
        if (is_event(words[i]) && (i + 1 == count ? follows_number || count <= 2 : precedes_address))
            return i;
    }
    for (size_t i = 1; i < count; i++) {
        bool follows_number = is_thread(words[i - 1]) || is_cpu(words[i - 1]);
        bool follows_command = words[i - 1].text + words[i - 1].length == line + COMMAND_WIDTH;
        if (follows_number ? is_hex(words[i]) && field_width(&words[i]) > ADDRESS_DIGITS
                           : follows_command && is_aligned_address(&words[i]))
            return i;
    }
    return count;
}

/* Reads the thread from the first `count` words, and takes what is left for the command. */
static void parse_owner(const struct word *words, size_t count, struct perf_script_head *head)
{
    count -= count > 1 && is_mode(words[count - 1]) && (is_cpu(words[count - 2]) || is_thread(words[count - 2]));
    head->has_cpu = count && is_cpu(words[count - 1]);
    count -= head->has_cpu;
    if (count && is_thread(words[count - 1])) {
        char *end;
        head->tid = (uint32_t)strtoll(words[--count].text, &end, 10);
        head->has_tid = true;
        if (*end == '/') {
            head->pid = head->tid;
            head->tid = (uint32_t)strtoll(end + 1, NULL, 10);
        }
    }
    if (count) {
        head->command = words->text;
        words[count - 1].text[words[count - 1].length] = 0;
    }
}

/* Without a time, a number before the event is its period if there is a thread before that, or its field is wide. */
static bool has_period_before(const char *line, const struct word *words, size_t event)
{
    if (!event || !is_number(words[event - 1]))
        return false;
    if (event == 1)
        return words->length > 7 || words->text + words->length == line + PERIOD_WIDTH;
    return is_cpu(words[event - 2]) || field_width(&words[event - 1]) > PERIOD_WIDTH;
}

/* Recognises "java 12/34", "java 12 [003]", or a period alone, above a stack. */
static bool is_bare_head(const char *line, const struct word *words, size_t count)
{
    if (count == 1 && is_number(*words) && words->text + words->length == line + PERIOD_WIDTH)
        return true;
    return count && !isblank((uint8_t)*line) && count < WORD_LIMIT &&
           (is_thread(words[count - 1]) || is_cpu(words[count - 1]));
}

bool perf_script_parse_head(char *line, struct perf_script_head *head)
{
    struct word words[WORD_LIMIT];
    size_t count = split(line, words), next = find_anchor(line, words, count), owner_count = next;
    *head = (struct perf_script_head){0};
    if (next == count && !is_bare_head(line, words, count))
        return false;
    head->is_aligned = next && next < count && is_aligned_address(&words[next]);
    if (next < count && is_time(words[next])) {
        head->has_time = true;
        head->time = parse_time(words[next++].text);
        /* An address may be all digits too, but has a wider field, and no event or other address after it. */
        bool is_narrow = next < count && words[next].text + words[next].length - words[next - 1].text <=
                                             (ptrdiff_t)words[next - 1].length + 12;
        if (next < count && is_number(words[next]) && (is_narrow || (next + 1 < count && is_event(words[next + 1]))))
            head->period = strtoull(words[next++].text, NULL, 10);
    } else if (has_period_before(line, words, next)) {
        head->period = strtoull(words[--owner_count].text, NULL, 10);
    }
    if (next < count && is_event(words[next])) {
        head->event = words[next].text;
        words[next].text[words[next].length - 1] = 0;
        next++;
    }
    head->rest = next < count ? words[next].text : words[count - 1].text + words[count - 1].length;
    parse_owner(words, owner_count, head);
    return true;
}

static char *trim_end(char *start, char *end)
{
    while (end > start && isblank((uint8_t)end[-1]))
        end--;
    *end = 0;
    return end;
}

/* Finds the last group in parentheses that follows a blank. Both a symbol and a path may have more of them. */
static char *find_module(char *text, char *end)
{
    if (end == text || end[-1] != ')')
        return NULL;
    int depth = 0;
    for (char *at = end; at-- > text;) {
        depth += (*at == ')') - (*at == '(');
        if (!depth)
            return at == text || isblank((uint8_t)at[-1]) ? at : NULL;
    }
    return NULL;
}

/* Cuts off "+0x1f" at the end of a symbol, or of a module with the dsoff field. */
static bool take_offset(char *text, uint64_t *offset)
{
    char *plus = strrchr(text, '+');
    if (!plus || !text_starts_with(plus, "+0x") || !plus[3] || plus[3 + strspn(plus + 3, HEX_DIGITS)])
        return false;
    *offset = strtoull(plus + 1, NULL, 16);
    *plus = 0;
    return true;
}

static const char *if_known(const char *name)
{
    return *name && !text_equal(name, "[unknown]") ? name : NULL;
}

static bool is_page_size(struct word word)
{
    size_t digits = strspn(word.text, DIGITS);
    return (digits && digits + 1 == word.length && strchr("KMG", word.text[digits])) ||
           (word.length == strlen("N/A") && text_starts_with(word.text, "N/A"));
}

/* Cuts off the fields of page sizes, and the physical address, whose field no blank precedes. */
static char *trim_memory_fields(char *text, char *end)
{
    for (char *start = end;; start = end) {
        while (start > text && !isblank((uint8_t)start[-1]))
            start--;
        char *before = start;
        while (before > text && isblank((uint8_t)before[-1]))
            before--;
        struct word last = {.text = start, .length = (size_t)(end - start)};
        /* The first two words are the address and the symbol. */
        if (!memchr(text, ' ', (size_t)(before - text)) ||
            !(is_page_size(last) || (is_hex(last) && end - before == ADDRESS_DIGITS)))
            return end;
        *(end = before) = 0;
    }
}

/* Whatever follows a module that is a path or in brackets is another field, such as a stack of branches. */
static char *trim_after_module(char *text, char *end)
{
    char *close = strrchr(text, ')'), *module = close && close[1] == ' ' ? find_module(text, close + 1) : NULL;
    return module && (module[1] == '/' || module[1] == '[') ? trim_end(text, close + 1) : end;
}

bool perf_script_is_later_field(const char *text)
{
    return text_starts_with(text, "insn:") || text_starts_with(text, "ilen:") || text_starts_with(text, "ABI:");
}

/* The insn and insnlen fields, registers, and more follow the module. */
static char *end_of_frame(char *text)
{
    char *end = text;
    while (*end && !(*end == ' ' && perf_script_is_later_field(end + 1)))
        end++;
    return trim_after_module(text, trim_memory_fields(text, trim_end(text, end)));
}

static struct word word_at(char *text)
{
    text += strspn(text, BLANKS);
    return (struct word){.text = text, .length = strcspn(text, BLANKS)};
}

/* The frame starts at the last address that has a symbol after it, or else at the last address. */
char *perf_script_find_frame(char *rest)
{
    char *named = NULL, *last = rest;
    struct word words[2] = {word_at(rest)};
    for (bool follows_address = true; words[0].length; words[0] = words[1]) {
        words[1] = word_at(words[0].text + words[0].length);
        bool is_address = words[1].length && is_hex(words[1]) && field_width(&words[1]) >= ADDRESS_DIGITS;
        if (follows_address && is_hex(words[0]) && words[1].length && !is_address && !is_page_size(words[1]) &&
            !perf_script_is_later_field(words[1].text))
            named = words[0].text;
        last = is_address ? words[1].text : last;
        follows_address = is_address;
    }
    return named ? named : last;
}

bool perf_script_parse_frame(char *line, struct perf_script_frame *frame)
{
    line += strspn(line, BLANKS);
    size_t digits = strspn(line, HEX_DIGITS);
    if (!digits || digits > ADDRESS_DIGITS || (line[digits] && !isblank((uint8_t)line[digits])))
        return false;
    *frame = (struct perf_script_frame){.address = strtoull(line, NULL, 16)};
    char *end = end_of_frame(line), *symbol = line + digits + strspn(line + digits, BLANKS);
    char *module = find_module(symbol, end);
    if (module) {
        end[-1] = 0;
        trim_end(symbol, module++);
        take_offset(module, &(uint64_t){0});
        if (text_ends_with(module, " (deleted)"))
            module[strlen(module) - strlen(" (deleted)")] = 0;
        frame->has_module_field = true;
        frame->is_inlined = text_equal(module, "inlined");
        frame->module = frame->is_inlined ? NULL : if_known(module);
    }
    frame->has_offset = take_offset(symbol, &frame->offset);
    frame->symbol = if_known(symbol);
    return true;
}

bool perf_script_parse_source(char *line, struct perf_script_source *source)
{
    if (!text_starts_with(line, "  ") || isblank((uint8_t)line[2]))
        return false;
    bool is_inlined = text_ends_with(line + 1, " (inlined)");
    size_t length = strlen(line) - (is_inlined ? strlen(" (inlined)") : 0), digits = 0;
    while (digits < length && isdigit((uint8_t)line[length - 1 - digits]))
        digits++;
    /* Where there is no line, it is "module[address]". */
    bool has_line = digits && line[length - 1 - digits] == ':';
    if (!has_line && !(line[length - 1] == ']' && memchr(line, '[', length) && strcspn(line + 2, " ") + 2 >= length))
        return false;
    *source = (struct perf_script_source){.file = line + 2,
                                          .line = has_line ? (uint32_t)strtoul(line + length - digits, NULL, 10) : 0,
                                          .is_inlined = is_inlined};
    line[length - 1 - digits] = 0;
    return true;
}
