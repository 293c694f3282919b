#include "analyze/diff/moving_addresses.h"

#include "base/text.h"
#include "recording/references.h"

enum { SMALLEST_ADDRESS = 0x10000, POINTER_ALIGNMENT = 8, USE_REACH = 32 };

/* A smaller number in a base register may well be an offset, with the pointer in the index. */
#define SMALLEST_POINTER (UINT64_C(1) << 28)

/* A system maps a process's libraries, generated code and large allocations within this distance of each other. */
#define MAPPING_AREA_SIZE (UINT64_C(1) << 39)

/* The kernel's image lies within this distance of its code, and moves with each boot. */
#define KERNEL_IMAGE_SIZE (UINT64_C(1) << 30)

/* A number in one instruction, or in the several that AArch64 needs to put it together. */
struct constant {
    uint64_t value;
    size_t first, end;
};

static const char *operands_of(const struct listed_instruction *listed)
{
    return listed->operands ? listed->operands : "";
}

/* Reads the immediate, in any syntax, with AArch64's shift. Returns 0 if there is none. */
static uint64_t immediate_of(const struct listed_instruction *listed)
{
    const char *operands = operands_of(listed), *sign = strpbrk(operands, "$#"), *comma = strrchr(operands, ',');
    const char *start = sign ? sign : comma, *shift = strstr(operands, "lsl #");
    uint64_t value = start ? strtoull(start + 1, NULL, 0) : 0;
    return shift && sign < shift ? value << strtoull(shift + strlen("lsl #"), NULL, 0) % 64 : value;
}

static bool continues(const struct listed_instruction *first, const struct listed_instruction *next)
{
    return text_starts_with(first->mnemonic ? first->mnemonic : "", "mov") && text_equal(next->mnemonic, "movk") &&
           strncmp(operands_of(first), operands_of(next), strcspn(operands_of(first), ",") + 1) == 0;
}

static struct constant constant_at(const struct diff_subject *subject, size_t index)
{
    const struct listed_instruction *const *all = subject->instructions.items;
    struct constant constant = {.value = immediate_of(all[index]), .first = index, .end = index + 1};
    for (; constant.end < subject->instructions.count && continues(all[index], all[constant.end]); constant.end++)
        constant.value |= immediate_of(all[constant.end]);
    return constant;
}

static bool is_near(uint64_t a, uint64_t b, uint64_t distance)
{
    return MAX(a, b) - MIN(a, b) < distance;
}

/* A HotSpot log names the kind of each address that the JVM would have to relocate. */
static bool is_relocation(const char *comment)
{
    static const char *const kinds[] = {"oop(", "metadata(", "{external_word", "{internal_word", "{runtime_call"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strstr(comment, kinds[i]))
            return true;
    return false;
}

static bool notes_tell_of_address(const struct listed_instruction *listed)
{
    const note_set machinery = NOTE_BIT(NOTE_GC_BARRIER) | NOTE_BIT(NOTE_SAFEPOINT_POLL) | NOTE_BIT(NOTE_INLINE_CACHE) |
                               NOTE_BIT(NOTE_TYPE_CHECK);
    /* An allocation moves its class into the header, and adds its size, which is no address. */
    bool is_move = listed->mnemonic && text_starts_with(listed->mnemonic, "mov");
    if (listed->note_kinds & machinery || (listed->note_kinds & NOTE_BIT(NOTE_ALLOCATION) && is_move))
        return true;
    for (const struct note *note = listed->notes; note; note = note->next)
        if (note->kind == NOTE_COMMENT && is_relocation(note->text))
            return true;
    return false;
}

/* The JVM rewrites these numbers while the code runs. */
static bool is_patched(const struct listed_instruction *listed)
{
    for (const struct note *note = listed->notes; note; note = note->next)
        if (note->kind == NOTE_ENTRY_BARRIER || text_equal(note->text, "load barrier") ||
            text_equal(note->text, "store barrier"))
            return true;
    return false;
}

static bool is_dereferenced(const struct diff_subject *subject, const struct operation *operations,
                            struct constant constant)
{
    uint8_t holder = operations[constant.first].verb == VERB_COPY ? operations[constant.first].result : NO_REGISTER;
    size_t end = MIN(subject->instructions.count, constant.end + USE_REACH);
    for (size_t i = constant.end; holder != NO_REGISTER && i < end; i++) {
        const struct operation *user = &operations[i];
        bool is_call = subject->instructions.items[i]->instruction.flow == FLOW_CALL;
        if ((operation_accesses_memory(user) && user->memory.base == holder) || (is_call && user->inputs[0] == holder))
            return true;
        if (user->result == holder || is_call)
            return false;
    }
    return false;
}

static bool is_address(const struct diff_subject *subject, const struct operation *operations, struct constant constant)
{
    const struct code *code = subject->code;
    uint64_t value = constant.value;
    if (code->kind == KIND_KERNEL)
        return -value > SMALLEST_POINTER && is_near(value, code->address, KERNEL_IMAGE_SIZE);
    /* Code in a file is the same bytes wherever it is loaded. */
    if (code->kind != KIND_JIT && code->kind != KIND_RUNTIME)
        return false;
    if (is_patched(subject->instructions.items[constant.first]))
        return true;
    if (value < SMALLEST_ADDRESS || -value < SMALLEST_ADDRESS || (uint32_t)-value < SMALLEST_ADDRESS)
        return false;
    for (size_t i = constant.first; i < constant.end; i++)
        if (notes_tell_of_address(subject->instructions.items[i]))
            return true;
    bool is_among_mappings = value >= 2 * MAPPING_AREA_SIZE && is_near(value, code->address, MAPPING_AREA_SIZE) &&
                             value % POINTER_ALIGNMENT == 0 && value & UINT32_MAX;
    return is_among_mappings || references_find(code->references, value) ||
           (value >= SMALLEST_POINTER && is_dereferenced(subject, operations, constant));
}

static bool is_relative_to_pc(const struct listed_instruction *listed)
{
    const char *mnemonic = listed->mnemonic ? listed->mnemonic : "";
    bool is_literal = text_starts_with(mnemonic, "ldr") && !strchr(operands_of(listed), '[');
    return is_literal || text_equal(mnemonic, "adr") || text_equal(mnemonic, "adrp");
}

/* After adrp has found an address's page, an addition or an access supplies the rest. */
static void find_page_offsets(const struct diff_subject *subject, const struct operation *operations, size_t index,
                              enum address_part *parts)
{
    uint8_t page = operations[index].result;
    size_t end = MIN(subject->instructions.count, index + USE_REACH);
    for (size_t i = index + 1; page != NO_REGISTER && i < end; i++) {
        if (operations[i].memory.base == page && operations[i].memory.index == NO_REGISTER)
            parts[i] = operations[i].verb == VERB_ADDRESS ? ADDRESS_IS_CONSTANT : ADDRESS_IS_DISPLACEMENT;
        if (operations[i].result == page)
            return;
    }
}

enum address_part *moving_addresses_find(const struct diff_subject *subject, const struct operation *operations)
{
    enum address_part *parts = memory_zeroed(subject->instructions.count, sizeof *parts);
    for (size_t i = 0; i < subject->instructions.count;) {
        const struct listed_instruction *listed = subject->instructions.items[i];
        struct constant constant = constant_at(subject, i);
        if (text_equal(listed->mnemonic, "adrp"))
            find_page_offsets(subject, operations, i, parts);
        if (is_relative_to_pc(listed))
            parts[i] = ADDRESS_IS_LAST_OPERAND;
        else if (strstr(operands_of(listed), "rip"))
            parts[i] = ADDRESS_IS_DISPLACEMENT;
        else if (is_address(subject, operations, constant))
            for (size_t piece = i; piece < constant.end; piece++)
                parts[piece] = ADDRESS_IS_CONSTANT;
        i = constant.end;
    }
    return parts;
}
