#include "analyze/diff/instruction_keys.h"

#include "analyze/diff/moving_addresses.h"
#include "base/text.h"
#include "profile/model/generated_names.h"

#include <ctype.h>

/* A part of an instruction's operands. It is empty if `start` is `end`. */
struct span {
    const char *start, *end;
};

/* Finds the "-0x8" of "-0x8(%rax)" or of "[rax-0x8]", or the ", #-8" of "[x0, #-8]". */
static struct span find_displacement(const char *operands)
{
    const char *open = strchr(operands, '['), *end = open ? strchr(open, ']') : strchr(operands, '('), *start = end;
    while (end && start > operands && (isxdigit((unsigned char)start[-1]) || start[-1] == 'x'))
        start--;
    if (!end || !isdigit((unsigned char)*start))
        return (struct span){0};
    start -= start > operands && start[-1] == '-';
    if (!open || *start == '-' ? start == operands || start[-1] != '#' : start[-1] == '+')
        return (struct span){.start = start - (open && *start != '-'), .end = end};
    bool is_arms = start - open > 3 && text_starts_with(start - 3, ", #");
    return is_arms ? (struct span){.start = start - 3, .end = end} : (struct span){0};
}

static struct span last_operand(const char *operands)
{
    const char *comma = strrchr(operands, ',');
    return (struct span){.start = comma ? comma : operands, .end = operands + strlen(operands)};
}

static bool is_zero(struct span displacement)
{
    return displacement.start + strspn(displacement.start, ", #+0x") >= displacement.end;
}

/* Finds the part that only says where the linker, the loader or the register allocator has put something. */
static struct span find_placement(const struct compared_instruction *own, const char *operands, enum address_part part)
{
    if (own->listed->instruction.has_target || part == ADDRESS_IS_LAST_OPERAND)
        return last_operand(operands);
    struct span displacement = find_displacement(operands);
    /* Some base registers cannot do without a displacement of 0. */
    bool is_placed = displacement.start && (own->is_spill || part == ADDRESS_IS_DISPLACEMENT || is_zero(displacement));
    return is_placed ? displacement : (struct span){0};
}

static void add_operands(struct buffer *key, const struct compared_instruction *own, enum address_part part)
{
    const char *operands = own->listed->operands ? own->listed->operands : "";
    struct span skipped = find_placement(own, operands, part), displacement = find_displacement(operands);
    for (const char *at = operands; *at;) {
        if (at == skipped.start && skipped.end > at) {
            at = skipped.end;
            continue;
        }
        size_t length = MAX(strspn(at, WORD_LETTERS), 1);
        const char *class = register_class(at, length);
        bool is_displacement = displacement.start && at >= displacement.start && at < displacement.end;
        if (class)
            buffer_print(key, class);
        else if (part == ADDRESS_IS_CONSTANT && isdigit((unsigned char)*at) && !is_displacement)
            buffer_print(key, "address");
        else
            buffer_add(key, at, length);
        at += length;
    }
}

static void learn_name(struct key_maker *maker, int side, const char *name)
{
    uintptr_t stable = (uintptr_t)name_across_runs(maker->arena, name);
    map_set(&maker->sides_of_names, stable, 0, map_get(&maker->sides_of_names, stable, 0) | 1U << side);
}

void key_maker_learn_names(struct key_maker *maker, int side, const struct profile *profile,
                           const struct diff_subject *subject)
{
    vector_each (code, &profile->codes)
        learn_name(maker, side, (*code)->name);
    for (size_t i = 0; i < subject->whole_count; i++)
        for (const struct note *note = subject->whole[i].notes; note; note = note->next)
            learn_name(maker, side, note->text);
}

void key_maker_free(struct key_maker *maker)
{
    map_free(&maker->sides_of_names);
}

/* A name that only one side has may be on the other with another number in it. */
static const char *comparable_name(const struct key_maker *maker, const char *name)
{
    const char *stable = name_across_runs(maker->arena, name);
    bool is_on_both = map_get(&maker->sides_of_names, (uintptr_t)stable, 0) == (1 << BEFORE | 1 << AFTER);
    return is_on_both ? stable : name_across_builds(maker->arena, name);
}

/* Where an address is left out, the notes say what it is the address of. */
static void add_names(struct buffer *key, const struct key_maker *maker, const struct listed_instruction *listed,
                      enum address_part part)
{
    for (const struct note *note = listed->notes; note; note = note->next) {
        bool names_class = note->kind == NOTE_TYPE_CHECK || note->kind == NOTE_ALLOCATION;
        bool names_address =
            note->kind == NOTE_CALL || note->kind == NOTE_SYMBOL || (names_class && part == ADDRESS_IS_CONSTANT);
        const char *name = names_address ? comparable_name(maker, note->text) : NULL;
        buffer_print(key, name ? name : "");
    }
}

static bool is_copy(const char *key)
{
    return text_equal(key, "mov %r64,%r64") || text_equal(key, "mov %r32,%r32") || text_equal(key, "mov r64,r64") ||
           text_equal(key, "mov r32,r32") || text_equal(key, "mov r64, r64") || text_equal(key, "mov r32, r32");
}

static struct operation operation_of(const struct listed_instruction *listed, const struct semantics *semantics)
{
    if (!semantics || !listed->bytes || listed->instruction.flow == FLOW_DATA)
        return NO_OPERATION;
    return semantics->describe((struct bytes){.data = listed->bytes, .size = listed->instruction.length},
                               listed->instruction.address);
}

struct compared_instruction *instruction_keys_make(const struct key_maker *maker, const struct diff_subject *subject)
{
    size_t count = subject->instructions.count;
    struct compared_instruction *all = memory_zeroed(count, sizeof *all);
    AUTO_FREE struct operation *operations = memory_zeroed(count, sizeof *operations);
    for (size_t i = 0; i < count; i++)
        operations[i] = operation_of(subject->instructions.items[i], maker->semantics);
    AUTO_FREE enum address_part *parts = moving_addresses_find(subject, operations);
    for (size_t i = 0; i < count; i++) {
        const struct listed_instruction *listed = subject->instructions.items[i];
        all[i] = (struct compared_instruction){.listed = listed,
                                               .operation = operations[i],
                                               .registers = named_registers_find(listed, &operations[i]),
                                               .has_address = parts[i] != ADDRESS_IS_NOWHERE,
                                               .is_spill = listed->note_kinds & NOTE_BIT(NOTE_SPILL) &&
                                                           operation_accesses_memory(&operations[i])};
        AUTO(buffer_free) struct buffer key = {0};
        buffer_printf(&key, "%s ", listed->mnemonic ? listed->mnemonic : "");
        add_operands(&key, &all[i], parts[i]);
        add_names(&key, maker, listed, parts[i]);
        all[i].key = arena_intern(maker->arena, buffer_text(&key));
        all[i].is_copy = is_copy(all[i].key);
    }
    return all;
}
