#include "analyze/code/text_code.h"

#include "base/text.h"

#include <stdio.h>

static struct instruction_text split_text(const char *line)
{
    static const char *const prefixes[] = {"lock ", "rep ", "repz ", "repnz ", "data16 ", "data32 "};
    struct instruction_text text;
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        length += text_starts_with(line + length, prefixes[i]) ? strlen(prefixes[i]) : 0;
    length += strcspn(line + length, " \t");
    snprintf(text.mnemonic, sizeof text.mnemonic, "%.*s", (int)MIN(length, sizeof text.mnemonic - 1), line);
    snprintf(text.operands, sizeof text.operands, "%s", line + length + strspn(line + length, " \t"));
    return text;
}

static enum flow flow_of(const char *mnemonic)
{
    static const struct {
        const char *glob;
        enum flow flow;
    } kinds[] = {{.glob = "ret*", .flow = FLOW_RETURN}, {.glob = "call*", .flow = FLOW_CALL},
                 {.glob = "bl", .flow = FLOW_CALL},     {.glob = "blr*", .flow = FLOW_CALL},
                 {.glob = "jmp*", .flow = FLOW_JUMP},   {.glob = "b", .flow = FLOW_JUMP},
                 {.glob = "br", .flow = FLOW_JUMP},     {.glob = "j*", .flow = FLOW_BRANCH},
                 {.glob = "b.*", .flow = FLOW_BRANCH},  {.glob = "cb*z", .flow = FLOW_BRANCH},
                 {.glob = "tb*z", .flow = FLOW_BRANCH}, {.glob = "hlt", .flow = FLOW_STOP},
                 {.glob = "ud2", .flow = FLOW_STOP},    {.glob = "int3", .flow = FLOW_STOP},
                 {.glob = "brk", .flow = FLOW_STOP},    {.glob = ".*", .flow = FLOW_DATA}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_matches(kinds[i].glob, mnemonic))
            return kinds[i].flow;
    return FLOW_NEXT;
}

static struct instruction instruction_of(const char *line, uint64_t address, uint64_t length)
{
    struct instruction_text text = split_text(line);
    struct instruction instruction = {.address = address,
                                      .length = (uint8_t)MIN(length, UINT8_MAX),
                                      .flow = (uint8_t)flow_of(text.mnemonic),
                                      .is_padding = strstr(text.mnemonic, "nop") != NULL};
    const char *last = strrchr(text.operands, ',');
    last = last ? last + 1 + strspn(last + 1, " #") : text.operands;
    char *end = NULL;
    if (instruction.flow == FLOW_CALL || instruction.flow == FLOW_BRANCH || instruction.flow == FLOW_JUMP)
        instruction.target = text_starts_with(last, "0x") ? strtoull(last, &end, 16) : 0;
    instruction.has_target = end && (!*end || *end == ' ');
    return instruction;
}

static int by_offset(const void *left, const void *right)
{
    const struct decoded_instruction *a = left, *b = right;
    ORDER_BY(a->offset, b->offset);
    ORDER_BY(b->instruction.length, a->instruction.length);
    return 0;
}

void text_code_disassemble(const struct code *code, const remark_vector *remarks, disassembly *out)
{
    disassembly_sketch(code, out);
    uint64_t next = code->size;
    for (size_t i = remarks->count; i--;) {
        const struct remark *remark = &remarks->items[i];
        if (remark->kind != REMARK_INSTRUCTION || remark->offset >= next)
            continue;
        vector_push(out,
                    {.instruction = instruction_of(remark->text, code->address + remark->offset, next - remark->offset),
                     .offset = remark->offset});
        next = remark->offset;
    }
    vector_sort(out, by_offset);
    size_t kept = 0;
    vector_each (entry, out)
        if (!kept || out->items[kept - 1].offset != entry->offset)
            out->items[kept++] = *entry;
    out->count = kept;
    disassembly_set_jump_targets(out);
}

struct instruction_text text_code_at(const remark_vector *remarks, uint32_t offset)
{
    const char *line = remarks_find(remarks, offset, REMARK_INSTRUCTION);
    return split_text(line ? line : "");
}
