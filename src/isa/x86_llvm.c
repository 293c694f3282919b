#include "isa/x86_llvm.h"

#include "base/memory.h"
#include "isa/llvm.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { LOCK = 0xf0, REX2 = 0xd5, LONGEST_INSTRUCTION = 15, JMPABS_LENGTH = 11 };

bool x86_may_be_new(struct bytes code)
{
    static const char prefixes[] = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
    size_t at = 0;
    while (at < MIN(code.size, LONGEST_INSTRUCTION) && memchr(prefixes, code.data[at], sizeof prefixes - 1))
        at++;
    at += at < code.size && (code.data[at] & 0xf0) == 0x40;
    if (at + 2 >= code.size)
        return false;
    /* REX2, EVEX, VEX, and the legacy maps that still have room. */
    uint8_t first = code.data[at], second = code.data[at + 1];
    return first == REX2 || first == 0x62 || first == 0xc4 ||
           (first == 0x0f && (second == 0x01 || second == 0x38 || second == 0x3a));
}

static bool is_bare_prefix(const char *line)
{
    static const char *const names[] = {"lock", "rep", "repne",  "cs",    "ds",       "es",       "fs",
                                        "gs",   "ss",  "data16", "rex64", "xacquire", "xrelease", "addr32"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(line, names[i]) == 0)
            return true;
    return false;
}

/* LLVM may give a prefix as an instruction of its own, and sets others apart with tabs. */
static size_t disassemble(struct bytes code, enum syntax syntax, struct instruction_text *text)
{
    char line[sizeof *text];
    enum llvm_dialect dialect = syntax == SYNTAX_ATT ? LLVM_X86_ATT : LLVM_X86_INTEL;
    bool is_locked = code.data[0] == LOCK;
    size_t length = llvm_disassemble(
        dialect, (struct bytes){.data = code.data + is_locked, .size = code.size - is_locked}, line, sizeof line);
    if (!length || is_bare_prefix(line) || length + is_locked > LONGEST_INSTRUCTION)
        return 0;
    *text = (struct instruction_text){0};
    const char *rest = line;
    size_t used = is_locked ? (size_t)snprintf(text->mnemonic, sizeof text->mnemonic, "lock ") : 0;
    for (bool is_prefix = true; is_prefix && used < sizeof text->mnemonic;) {
        int size = (int)strcspn(rest, "\t ");
        char *word = text->mnemonic + used;
        used += (size_t)snprintf(word, sizeof text->mnemonic - used, "%.*s", size, rest);
        rest += size;
        rest += strspn(rest, "\t ");
        is_prefix = *rest && (*word == '{' || is_bare_prefix(word) || strcmp(word, "notrack") == 0);
        if (is_prefix && used + 1 < sizeof text->mnemonic)
            text->mnemonic[used++] = ' ';
    }
    snprintf(text->operands, sizeof text->operands, "%.*s", (int)MIN(strcspn(rest, "#\n"), sizeof text->operands - 1),
             rest);
    return length + is_locked;
}

struct instruction x86_decode_new(struct bytes code, uint64_t address)
{
    struct instruction_text text;
    size_t length = x86_may_be_new(code) ? disassemble(code, SYNTAX_INTEL, &text) : 0;
    if (!length)
        return (struct instruction){.address = address, .length = 1, .flow = FLOW_DATA};
    struct instruction instruction = {.address = address, .length = (uint8_t)length};
    const char *space = strrchr(text.mnemonic, ' '), *name = space ? space + 1 : text.mnemonic;
    if (strcmp(name, "call") == 0)
        instruction.flow = FLOW_CALL;
    else if (strncmp(name, "jmp", 3) == 0)
        instruction.flow = FLOW_JUMP;
    else if (strncmp(name, "ret", 3) == 0 || strncmp(name, "eret", 4) == 0)
        instruction.flow = FLOW_RETURN;
    instruction.has_target = strcmp(name, "jmpabs") == 0 && length >= JMPABS_LENGTH;
    if (instruction.has_target)
        memcpy(&instruction.target, code.data + length - sizeof instruction.target, sizeof instruction.target);
    return instruction;
}

/* "qword ptr [r16 + 0x8], r17" becomes "QWORD PTR [r16+0x8],r17". */
static void respell_operands(char *operands)
{
    for (char *size = operands; (size = strstr(size, " ptr "));) {
        char *letter = size + 3;
        for (; letter >= size || (letter >= operands && isalpha((unsigned char)*letter)); letter--)
            *letter = (char)toupper((unsigned char)*letter);
    }
    char *to = operands;
    for (const char *from = operands; *from; from++) {
        bool is_needed = to > operands && from[1] && !strchr(",+-", to[-1]) && !strchr("+-{ \t", from[1]);
        if (!isspace((unsigned char)*from))
            *to++ = *from;
        else if (is_needed)
            *to++ = ' ';
    }
    *to = 0;
}

/* GNU tools leave out a size suffix that a register implies. */
static void drop_implied_suffix(struct bytes code, struct instruction_text *text)
{
    struct instruction_text intel;
    size_t length = strlen(text->mnemonic) - 1;
    const char *comma = strrchr(text->operands, ',');
    bool ends_in_register = !strchr(comma ? comma : text->operands, ')') && strchr(comma ? comma : text->operands, '%');
    bool starts_with_register = strncmp(text->operands, "%r", 2) == 0 || strncmp(text->operands, "%e", 2) == 0;
    if ((ends_in_register || starts_with_register) && disassemble(code, SYNTAX_INTEL, &intel) &&
        strlen(intel.mnemonic) == length && strncmp(intel.mnemonic, text->mnemonic, length) == 0)
        text->mnemonic[length] = 0;
}

bool x86_format_new(struct bytes code, uint64_t address, enum syntax syntax, struct instruction_text *text)
{
    struct instruction instruction = x86_decode_new(code, address);
    if (instruction.flow == FLOW_DATA || !disassemble(code, syntax, text))
        return false;
    respell_operands(text->operands);
    if (syntax == SYNTAX_ATT)
        drop_implied_suffix(code, text);
    if (instruction.has_target)
        snprintf(text->operands, sizeof text->operands, "0x%" PRIx64, instruction.target);
    return true;
}
