#include "formats/dtrace_line.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>

#define BLANKS " \t\r\n"
#define PROFILE_PROBE ":profile-"

/* macOS gives this as the kernel's pc when the thread has no saved registers. */
#define NO_REGISTERS 0xcafebabe

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t length = strlen(text); length && strchr(BLANKS, text[length - 1]);)
        text[--length] = 0;
    return text;
}

/* Takes a number that is a whole word, and the blanks after it. */
static bool take_number(char **text, int base, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, base);
    if (!isxdigit((uint8_t)(*text)[0]) || errno || end == *text || (*end && !strchr(BLANKS, *end)))
        return false;
    *text = end + strspn(end, BLANKS);
    return true;
}

static bool take_word(char **text, const char *word)
{
    size_t length = strcspn(*text, BLANKS);
    if (length != strlen(word) || !text_starts_with(*text, word))
        return false;
    *text += length + strspn(*text + length, BLANKS);
    return true;
}

static bool take_pid(char **text, uint32_t *pid)
{
    uint64_t number;
    bool is_good = take_number(text, 10, &number) && number <= INT32_MAX;
    *pid = (uint32_t)number;
    return is_good;
}

static bool is_address(char *text, uint64_t *address)
{
    uint64_t number;
    if (!text_starts_with(text, "0x") || !take_number(&text, 16, &number) || *text)
        return false;
    *address = number;
    return true;
}

bool dtrace_symbol_parse(char *text, struct dtrace_symbol *symbol)
{
    *symbol = (struct dtrace_symbol){0};
    text = trim(text);
    char *name = strchr(text, '`');
    if (!name)
        return is_address(text, &symbol->address);
    *name++ = 0;
    symbol->module = *text ? text : NULL;
    if (is_address(name, &symbol->address))
        return true;
    /* A name may hold a plus of its own, as in "operator+(A, A)". */
    char *plus = strrchr(name, '+');
    if (plus && plus > name && is_address(plus + 1, &symbol->offset))
        *plus = 0;
    symbol->name = name;
    return *name;
}

static enum dtrace_line_kind parse_clocks(char *text, enum dtrace_line_kind kind, struct dtrace_line *line)
{
    return take_number(&text, 10, &line->time) && take_number(&text, 10, &line->wall_time) && !*text ? kind
                                                                                                     : DTRACE_MALFORMED;
}

static enum dtrace_line_kind parse_sample(char *text, struct dtrace_line *line)
{
    uint64_t tid, kernel, user;
    if (!take_number(&text, 10, &line->time) || !take_pid(&text, &line->pid) || !take_number(&text, 10, &tid) ||
        !take_number(&text, 16, &kernel) || !take_number(&text, 16, &user) || *text)
        return DTRACE_MALFORMED;
    line->tid = (uint32_t)tid; /* It has 64 bits on macOS. */
    /* A kernel that hides its addresses gives neither. */
    line->is_kernel = kernel || !user;
    line->address = line->is_kernel ? kernel : user;
    return kernel == NO_REGISTERS ? DTRACE_VOID_SAMPLE : DTRACE_SAMPLE;
}

static enum dtrace_line_kind parse_stack_part(char *text, enum dtrace_line_kind kind, struct dtrace_line *line)
{
    uint64_t tid;
    bool has_registers = kind == DTRACE_REGISTERS;
    if ((has_registers && !take_number(&text, 10, &line->time)) || !take_number(&text, 10, &tid) ||
        (!has_registers && !take_number(&text, 16, &line->address)))
        return DTRACE_MALFORMED;
    line->tid = (uint32_t)tid;
    while (*text)
        if (line->word_count == DTRACE_BLOCK_WORDS || !take_number(&text, 16, &line->words[line->word_count++]))
            return DTRACE_MALFORMED;
    return has_registers || line->word_count == (kind == DTRACE_CALLER ? 0 : DTRACE_BLOCK_WORDS) ? kind
                                                                                                 : DTRACE_MALFORMED;
}

static enum dtrace_line_kind parse_kernel_name(char *text, struct dtrace_line *line)
{
    return take_number(&text, 16, &line->address) && take_number(&text, 10, &line->count) &&
                   dtrace_symbol_parse(text, &line->symbol) && line->symbol.offset <= line->address
               ? DTRACE_KERNEL_NAME
               : DTRACE_MALFORMED;
}

/* Without -q, dtrace starts what a probe prints with "CPU ID FUNCTION:NAME". */
static enum dtrace_line_kind parse_probe_output(char *text, struct dtrace_line *line)
{
    uint64_t cpu, id;
    if (!take_number(&text, 10, &cpu) || !take_number(&text, 10, &id))
        return DTRACE_MALFORMED;
    size_t length = strcspn(text, BLANKS);
    if (!text[length])
        return strchr(text, ':') && !text_starts_with(text, PROFILE_PROBE) ? DTRACE_HEADING : DTRACE_MALFORMED;
    if (!text_starts_with(text, PROFILE_PROBE))
        return DTRACE_MALFORMED;
    char *rate = text + strlen(PROFILE_PROBE), *unit;
    line->rate = isdigit((uint8_t)*rate) ? strtoull(rate, &unit, 10) : 0;
    if (line->rate && unit != text + length && !text_starts_with(unit, "hz"))
        line->rate = 0;
    text += length + strspn(text + length, BLANKS);
    return take_pid(&text, &line->pid) && text_starts_with(text, "0x") && take_number(&text, 16, &line->address) &&
                   take_number(&text, 10, &line->time) && dtrace_symbol_parse(text, &line->symbol)
               ? DTRACE_NAMED_SAMPLE
               : DTRACE_MALFORMED;
}

static enum dtrace_line_kind parse(char *text, struct dtrace_line *line)
{
    if (!*text)
        return DTRACE_BLANK;
    if (take_word(&text, "S"))
        return parse_sample(text, line);
    if (take_word(&text, "R"))
        return parse_stack_part(text, DTRACE_REGISTERS, line);
    if (take_word(&text, "W"))
        return parse_stack_part(text, DTRACE_STACK_WORDS, line);
    if (take_word(&text, "F"))
        return parse_stack_part(text, DTRACE_CALLER, line);
    if (take_word(&text, "K"))
        return parse_kernel_name(text, line);
    if (take_word(&text, "T"))
        return parse_clocks(text, DTRACE_CLOCK, line);
    if (take_word(&text, "READY"))
        return parse_clocks(text, DTRACE_READY, line);
    if (take_word(&text, "END"))
        return parse_clocks(text, DTRACE_END, line);
    if (take_word(&text, "CPU"))
        return take_word(&text, "ID") && take_word(&text, "FUNCTION:NAME") ? DTRACE_HEADING : DTRACE_MALFORMED;
    return parse_probe_output(text, line);
}

struct dtrace_line dtrace_line_parse(char *text)
{
    struct dtrace_line line = {0};
    line.kind = parse(trim(text), &line);
    return line;
}
