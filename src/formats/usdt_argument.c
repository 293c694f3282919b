#include "formats/usdt_argument.h"

#include <ctype.h>
#include <string.h>

enum { X86_PC = 16 * 8, AARCH64_SP = 31 * 8 };

static bool skip(const char **at, char expected)
{
    bool found = **at == expected;
    *at += found;
    return found;
}

static bool take_number(const char **at, int64_t *number)
{
    if (!isdigit((unsigned char)(*at)[**at == '-' || **at == '+']))
        return false;
    char *end;
    *number = (int64_t)((uint64_t)*number + strtoull(*at, &end, 0));
    *at = end;
    return true;
}

/* Takes a register's name. Returns its width in bytes, or 0 if there is none. */
static int take_x86_register(const char **at, int16_t *offset)
{
    /* The rows are in the order of struct pt_regs. A fifth name is that of the register's second byte. */
    static const char *const names[][5] = {
        {"r15", "r15d", "r15w", "r15b"},  {"r14", "r14d", "r14w", "r14b"},    {"r13", "r13d", "r13w", "r13b"},
        {"r12", "r12d", "r12w", "r12b"},  {"rbp", "ebp", "bp", "bpl"},        {"rbx", "ebx", "bx", "bl", "bh"},
        {"r11", "r11d", "r11w", "r11b"},  {"r10", "r10d", "r10w", "r10b"},    {"r9", "r9d", "r9w", "r9b"},
        {"r8", "r8d", "r8w", "r8b"},      {"rax", "eax", "ax", "al", "ah"},   {"rcx", "ecx", "cx", "cl", "ch"},
        {"rdx", "edx", "dx", "dl", "dh"}, {"rsi", "esi", "si", "sil"},        {"rdi", "edi", "di", "dil"},
        [X86_PC / 8] = {"rip"},           [19] = {"rsp", "esp", "sp", "spl"},
    };
    static const int widths[] = {8, 4, 2, 1, 1};
    if (!skip(at, '%'))
        return 0;
    size_t length = strspn(*at, "abcdefghijklmnopqrstuvwxyz0123456789");
    for (size_t row = 0; row < COUNT_OF(names); row++) {
        for (size_t column = 0; column < COUNT_OF(widths) && names[row][column]; column++) {
            if (strlen(names[row][column]) == length && strncmp(*at, names[row][column], length) == 0) {
                *at += length;
                *offset = (int16_t)(row * 8 + (column == 4));
                return widths[column];
            }
        }
    }
    return 0;
}

/* A displacement is "16", "table", "table+16" or "16+table". */
static void take_displacement(const char **at, struct arena *arena, struct usdt_argument *argument)
{
    if (take_number(at, &argument->offset))
        skip(at, '+');
    int length = 0;
    while (isalnum((unsigned char)(*at)[length]) || (*at)[length] == '_' || (*at)[length] == '.')
        length++;
    if (length) {
        argument->symbol = arena_format(arena, "%.*s", length, *at);
        *at += length;
        take_number(at, &argument->offset);
    }
}

static enum usdt_location take_x86_operand(const char **at, struct arena *arena, struct usdt_argument *argument)
{
    if (skip(at, '$'))
        return take_number(at, &argument->offset) ? USDT_CONSTANT : USDT_UNREADABLE;
    if (**at == '%')
        return take_x86_register(at, &argument->base) ? USDT_REGISTER : USDT_UNREADABLE;
    take_displacement(at, arena, argument);
    if (!skip(at, '(') || (**at != ',' && take_x86_register(at, &argument->base) != 8))
        return USDT_UNREADABLE;
    int64_t scale = 0;
    if (skip(at, ',') && (take_x86_register(at, &argument->index) != 8 || (skip(at, ',') && !take_number(at, &scale))))
        return USDT_UNREADABLE;
    argument->scale = scale ? (uint8_t)scale : 1;
    bool is_known = (uint64_t)scale <= 8 && (argument->base == X86_PC) == (argument->symbol != NULL);
    return skip(at, ')') && is_known ? USDT_MEMORY : USDT_UNREADABLE;
}

static bool take_aarch64_register(const char **at, int16_t *offset)
{
    *at += strspn(*at, " ");
    if (strncmp(*at, "sp", 2) == 0) {
        *at += 2;
        *offset = AARCH64_SP;
        return true;
    }
    int64_t number = 0;
    if (!(skip(at, 'x') || skip(at, 'w')) || !take_number(at, &number) || (uint64_t)number > 30)
        return false;
    *offset = (int16_t)(number * 8);
    return true;
}

static enum usdt_location take_aarch64_operand(const char **at, struct usdt_argument *argument)
{
    if (take_number(at, &argument->offset))
        return USDT_CONSTANT;
    if (!skip(at, '['))
        return take_aarch64_register(at, &argument->base) ? USDT_REGISTER : USDT_UNREADABLE;
    if (!take_aarch64_register(at, &argument->base))
        return USDT_UNREADABLE;
    if (skip(at, ',')) {
        *at += strspn(*at, " #");
        if (!take_number(at, &argument->offset) && (**at != 'x' || !take_aarch64_register(at, &argument->index)))
            return USDT_UNREADABLE;
    }
    return skip(at, ']') ? USDT_MEMORY : USDT_UNREADABLE;
}

static struct usdt_argument parse_one(const char *text, enum usdt_machine machine, struct arena *arena)
{
    struct usdt_argument argument = {
        .text = text, .size = 8, .scale = 1, .base = USDT_NO_REGISTER, .index = USDT_NO_REGISTER};
    const char *at = text;
    /* Notes from before SystemTap 1.4 give no size. A size that ends in "f" is of a floating-point number. */
    if (strchr(text, '@')) {
        argument.is_signed = skip(&at, '-');
        if (!*at || !strchr("1248", *at) || at[1] != '@')
            return argument;
        argument.size = (uint8_t)(*at - '0');
        at += 2;
    }
    enum usdt_location location =
        machine == USDT_X86_64 ? take_x86_operand(&at, arena, &argument) : take_aarch64_operand(&at, &argument);
    argument.location = *at ? USDT_UNREADABLE : location;
    return argument;
}

/* Spaces part the arguments, but AArch64 also has them within brackets. */
static int length_of_first(const char *text)
{
    int length = 0;
    for (bool in_brackets = false; text[length] && (in_brackets || text[length] != ' '); length++)
        in_brackets = text[length] == '[' || (in_brackets && text[length] != ']');
    return length;
}

void usdt_arguments_parse(const char *text, enum usdt_machine machine, struct arena *arena, struct usdt_arguments *out)
{
    for (out->count = 0; *(text += strspn(text, " ")) && out->count < PROBE_ARGUMENT_LIMIT;) {
        int length = length_of_first(text);
        out->items[out->count++] = parse_one(arena_format(arena, "%.*s", length, text), machine, arena);
        text += length;
    }
}

uint64_t usdt_argument_value(const struct usdt_argument *argument, uint64_t raw)
{
    int unused = 64 - 8 * argument->size;
    return argument->is_signed ? (uint64_t)((int64_t)(raw << unused) >> unused) : raw << unused >> unused;
}
