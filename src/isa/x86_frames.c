/* Follows the code forward to a return, keeping track of only rsp and rbp. It needs no unwind tables, as JITs have
 * none. */
#include "isa/frames.h"

#include "base/memory.h"
#include "isa/x86.h"
#include "isa/x86_zydis.h"

enum {
    STEP_LIMIT = 4000,
    FORK_LIMIT = 128,
    VISITED_SLOTS = 512,
    WORD = 8,
    LONGEST_CALL = 8,
    FRAME_SIZE_LIMIT = 1 << 20
};

/* This says what rbp holds. */
enum pointer { POINTER_AS_SAMPLED, POINTER_IN_STACK, POINTER_LOADED, POINTER_OTHER };

/* One path through the code. Its `top` and its offsets are relative to rsp at the start. */
struct path {
    uint64_t address;
    int64_t top, pointer_offset, saved_offset;
    enum pointer pointer;
    bool top_is_lost, has_saved, follows_call;
};

struct search {
    struct code_reader reader;
    struct path forks[FORK_LIMIT];
    size_t fork_count, steps;
    uint64_t visited[VISITED_SLOTS]; /* These are addresses of jumps. One that is forgotten costs only steps. */
    struct frame_rule rule;
};

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister wanted)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) == wanted;
}

static bool is_based_on(const ZydisDecodedOperand *operand, ZydisRegister base)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == base &&
           operand->mem.index == ZYDIS_REGISTER_NONE;
}

static void save_pointer(struct path *path, int64_t offset)
{
    if (path->pointer == POINTER_AS_SAMPLED && !path->top_is_lost && !path->has_saved) {
        path->has_saved = true;
        path->saved_offset = offset;
    }
}

static void load_pointer(struct path *path, int64_t offset)
{
    path->pointer = path->has_saved && offset == path->saved_offset ? POINTER_AS_SAMPLED : POINTER_LOADED;
    path->pointer = path->top_is_lost ? POINTER_OTHER : path->pointer;
    path->pointer_offset = offset;
}

/* Sets rsp to rbp plus `distance`. Returns false if that settles the search. */
static bool top_from_pointer(struct search *search, struct path *path, int64_t distance)
{
    if (path->pointer == POINTER_AS_SAMPLED) {
        search->rule.kind = FRAME_BY_POINTER;
        return false;
    }
    path->top_is_lost = path->pointer != POINTER_IN_STACK;
    path->top = path->pointer_offset + distance;
    return true;
}

static bool write_top(struct search *search, struct path *path, ZydisMnemonic mnemonic, const ZydisDecodedOperand *from)
{
    bool is_constant = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE, is_address = mnemonic == ZYDIS_MNEMONIC_LEA;
    if (is_constant && (mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB))
        path->top += mnemonic == ZYDIS_MNEMONIC_ADD ? from->imm.value.s : -from->imm.value.s;
    else if (is_address && is_based_on(from, ZYDIS_REGISTER_RSP))
        path->top += from->mem.disp.value;
    else if (is_address && is_based_on(from, ZYDIS_REGISTER_RBP))
        return top_from_pointer(search, path, from->mem.disp.value);
    else if (mnemonic == ZYDIS_MNEMONIC_MOV && is_register(from, ZYDIS_REGISTER_RBP))
        return top_from_pointer(search, path, 0);
    else
        path->top_is_lost = true;
    return true;
}

static void write_pointer(struct path *path, ZydisMnemonic mnemonic, const ZydisDecodedOperand *from)
{
    bool is_move = mnemonic == ZYDIS_MNEMONIC_MOV, is_on_stack = is_based_on(from, ZYDIS_REGISTER_RSP);
    int64_t offset = path->top + (is_on_stack ? from->mem.disp.value : 0);
    if (is_move && is_on_stack) {
        load_pointer(path, offset);
        return;
    }
    bool points_to_stack =
        is_move ? is_register(from, ZYDIS_REGISTER_RSP) : mnemonic == ZYDIS_MNEMONIC_LEA && is_on_stack;
    path->pointer = points_to_stack && !path->top_is_lost ? POINTER_IN_STACK : POINTER_OTHER;
    path->pointer_offset = offset;
}

/* Follows one instruction's effect on rsp and rbp. Returns false if that settles the search. */
static bool execute(struct search *search, struct path *path, const struct x86_instruction *instruction)
{
    const ZydisDecodedOperand *first = &instruction->operands[0], *second = &instruction->operands[1];
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    bool writes = instruction->info.operand_count_visible && first->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (mnemonic == ZYDIS_MNEMONIC_LEAVE && !top_from_pointer(search, path, 0))
        return false;
    if (instruction->info.meta.category == ZYDIS_CATEGORY_PUSH) {
        path->top -= WORD;
        if (is_register(first, ZYDIS_REGISTER_RBP))
            save_pointer(path, path->top);
    } else if (instruction->info.meta.category == ZYDIS_CATEGORY_POP || mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        if (mnemonic == ZYDIS_MNEMONIC_LEAVE || is_register(first, ZYDIS_REGISTER_RBP))
            load_pointer(path, path->top);
        path->top += WORD;
    } else if (writes && is_register(first, ZYDIS_REGISTER_RSP)) {
        return write_top(search, path, mnemonic, second);
    } else if (writes && is_register(first, ZYDIS_REGISTER_RBP)) {
        write_pointer(path, mnemonic, second);
    } else if (mnemonic == ZYDIS_MNEMONIC_MOV && is_based_on(first, ZYDIS_REGISTER_RSP) &&
               is_register(second, ZYDIS_REGISTER_RBP)) {
        save_pointer(path, path->top + first->mem.disp.value);
    }
    return true;
}

static void take_return(struct search *search, const struct path *path)
{
    bool restores = path->pointer == POINTER_LOADED;
    /* At the very end of a prologue, rbp is saved, but is still the caller's; the saved one is the same. */
    if (path->top_is_lost || path->top < 0 || path->top > FRAME_SIZE_LIMIT ||
        (restores ? path->pointer_offset < 0 || path->pointer_offset >= path->top
                  : path->pointer != POINTER_AS_SAMPLED))
        return;
    search->rule = (struct frame_rule){.kind = FRAME_BY_OFFSET,
                                       .return_offset = (uint32_t)path->top,
                                       .restores_pointer = restores,
                                       .pointer_offset = restores ? (uint32_t)path->pointer_offset : 0};
}

static bool is_first_visit(struct search *search, uint64_t address)
{
    uint64_t *slot = &search->visited[address % VISITED_SLOTS], before = *slot;
    *slot = address;
    return before != address;
}

/* After a call that never returns comes padding, or the next function. */
static bool may_be_another_function(const struct x86_instruction *full, const struct instruction *instruction)
{
    return full->info.mnemonic == ZYDIS_MNEMONIC_ENDBR64 || (instruction->is_padding && instruction->length != 8 &&
                                                             (instruction->address + instruction->length) % 16 == 0);
}

static void follow(struct search *search, struct path path)
{
    for (struct x86_instruction full; search->steps++ < STEP_LIMIT;) {
        struct bytes code = search->reader.at(search->reader.context, path.address);
        if (!x86_decode_fully(code, &full))
            return;
        struct instruction instruction = isa_x86_64.decode(code, path.address);
        bool is_jump = instruction.flow == FLOW_JUMP || instruction.flow == FLOW_BRANCH;
        if ((path.follows_call && may_be_another_function(&full, &instruction)) ||
            (is_jump && !is_first_visit(search, path.address)) || instruction.flow == FLOW_STOP)
            return;
        if (instruction.flow == FLOW_RETURN) {
            take_return(search, &path);
            return;
        }
        if (is_jump && !instruction.has_target) {
            if (!path.top && !path.top_is_lost && path.pointer == POINTER_AS_SAMPLED)
                search->rule.kind = FRAME_STUB;
            return;
        }
        if (instruction.flow == FLOW_NEXT && !execute(search, &path, &full))
            return;
        path.follows_call = instruction.flow == FLOW_CALL;
        if (instruction.flow == FLOW_BRANCH && search->fork_count < FORK_LIMIT) {
            search->forks[search->fork_count] = path;
            search->forks[search->fork_count++].address = instruction.target;
        }
        path.address = instruction.flow == FLOW_JUMP ? instruction.target : path.address + instruction.length;
    }
}

struct frame_rule x86_frame_rule(struct code_reader reader, uint64_t address)
{
    struct search search = {.reader = reader, .forks = {{.address = address}}, .fork_count = 1};
    while (search.fork_count && (search.rule.kind == FRAME_UNKNOWN || search.rule.kind == FRAME_STUB))
        follow(&search, search.forks[--search.fork_count]);
    return search.rule;
}

struct instruction x86_call_before(struct code_reader reader, uint64_t address)
{
    /* A direct call is tried first, since its last bytes may look like an indirect one. */
    static const uint8_t lengths[] = {5, 2, 3, 6, 7, 4, LONGEST_CALL};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct bytes code = reader.at(reader.context, address - lengths[i]);
        struct instruction call = code.size ? isa_x86_64.decode(code, address - lengths[i]) : (struct instruction){0};
        if (call.flow == FLOW_CALL && call.length == lengths[i])
            return call;
    }
    return (struct instruction){.flow = FLOW_DATA};
}
