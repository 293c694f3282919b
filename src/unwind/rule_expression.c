#include "unwind/rule_expression.h"

/* These are from section 7.7.1 of DWARF 5. No compiler's unwind tables branch. */
enum {
    OP_DEREF = 0x06,
    OP_FIRST_CONSTANT = 0x08,
    OP_LAST_CONSTANT = 0x11,
    OP_DUP,
    OP_DROP,
    OP_OVER,
    OP_SWAP = 0x16,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_MUL = 0x1e,
    OP_OR = 0x21,
    OP_PLUS,
    OP_PLUS_CONSTANT,
    OP_SHL,
    OP_SHR,
    OP_XOR = 0x27,
    OP_EQ = 0x29,
    OP_GE,
    OP_GT,
    OP_LE,
    OP_LT,
    OP_NE,
    OP_LITERAL = 0x30,
    OP_REGISTER = 0x50,
    OP_BASE_REGISTER = 0x70,
    OP_ANY_BASE_REGISTER = 0x92,
    OP_FRAME_ADDRESS = 0x9c,
};

enum { FAMILY_SIZE = 32, DEPTH_LIMIT = 16 };

struct machine {
    uint64_t values[DEPTH_LIMIT];
    size_t depth;
    bool failed;
};

static void push(struct machine *machine, uint64_t value)
{
    machine->failed |= machine->depth == DEPTH_LIMIT;
    if (!machine->failed)
        machine->values[machine->depth++] = value;
}

static uint64_t pop(struct machine *machine)
{
    machine->failed |= !machine->depth;
    return machine->failed ? 0 : machine->values[--machine->depth];
}

static void combine(struct machine *machine, uint8_t code)
{
    uint64_t b = pop(machine), a = pop(machine);
    int64_t left = (int64_t)a, right = (int64_t)b;
    switch (code) {
    case OP_AND:
        push(machine, a & b);
        break;
    case OP_MINUS:
        push(machine, a - b);
        break;
    case OP_MUL:
        push(machine, a * b);
        break;
    case OP_OR:
        push(machine, a | b);
        break;
    case OP_PLUS:
        push(machine, a + b);
        break;
    case OP_SHL:
        push(machine, a << b % 64);
        break;
    case OP_SHR:
        push(machine, a >> b % 64);
        break;
    case OP_XOR:
        push(machine, a ^ b);
        break;
    case OP_EQ:
    case OP_NE:
        push(machine, (a == b) == (code == OP_EQ));
        break;
    case OP_LT:
    case OP_GE:
        push(machine, (left < right) == (code == OP_LT));
        break;
    case OP_GT:
    case OP_LE:
        push(machine, (left > right) == (code == OP_GT));
        break;
    default:
        machine->failed = true;
    }
}

static void rearrange(struct machine *machine, uint8_t code)
{
    uint64_t top = pop(machine);
    if (code == OP_DUP) {
        push(machine, top);
        push(machine, top);
    } else if (code != OP_DROP) {
        uint64_t under = pop(machine);
        if (code == OP_OVER)
            push(machine, under);
        push(machine, top);
        push(machine, under);
    }
}

static void push_register(struct machine *machine, const struct walk *walk, const struct thread_registers *registers,
                          uint64_t number, uint64_t offset)
{
    const struct call_convention *convention = walk->space->convention;
    number = number == convention->return_column && !convention->has_link_register ? PROGRAM_COUNTER : number;
    machine->failed |= number >= THREAD_REGISTER_COUNT || !registers_know(registers, (unsigned)number);
    push(machine, machine->failed ? 0 : registers->values[number] + offset);
}

bool rule_expression_evaluate(struct walk *walk, const struct thread_registers *registers, uint64_t frame_address,
                              struct rule_expression expression, uint64_t *result)
{
    struct machine machine = {0};
    for (size_t i = 0; i < expression.count && !machine.failed; i++) {
        struct rule_operation operation = expression.operations[i];
        uint64_t word = 0;
        if (operation.code >= OP_LITERAL && operation.code < OP_REGISTER) {
            push(&machine, operation.code - OP_LITERAL);
        } else if (operation.code >= OP_FIRST_CONSTANT && operation.code <= OP_LAST_CONSTANT) {
            push(&machine, operation.first);
        } else if (operation.code >= OP_BASE_REGISTER && operation.code < OP_BASE_REGISTER + FAMILY_SIZE) {
            push_register(&machine, walk, registers, operation.code - OP_BASE_REGISTER, operation.first);
        } else if (operation.code == OP_ANY_BASE_REGISTER) {
            push_register(&machine, walk, registers, operation.first, operation.second);
        } else if (operation.code == OP_FRAME_ADDRESS) {
            push(&machine, frame_address);
        } else if (operation.code == OP_PLUS_CONSTANT) {
            push(&machine, pop(&machine) + operation.first);
        } else if (operation.code == OP_DEREF) {
            bool is_read = walk_read(walk, pop(&machine), &word);
            machine.failed |= !is_read;
            push(&machine, word);
        } else if ((operation.code >= OP_DUP && operation.code <= OP_OVER) || operation.code == OP_SWAP) {
            rearrange(&machine, operation.code);
        } else {
            combine(&machine, operation.code);
        }
    }
    *result = pop(&machine);
    return !machine.failed;
}
