#include "isa/decoder.h"

#include "base/map.h"
#include "base/memory.h"

/* A new entry simply replaces the one in its slot. */
enum { FORM_BITS = 15, OPERATION_BITS = 13, LONGEST_FORM = 7, LONGEST_KEY = 15 };

struct known_form {
    uint64_t key; /* This is a 1, and below that the bytes of the form. */
    uint8_t length, flow;
    bool has_target, is_padding, repeats;
};

struct known_operation {
    uint64_t key[2]; /* These are the bytes that settle the operation, and in the last byte their number. */
    struct operation operation;
};

static size_t slot_of(uint64_t key, unsigned bits)
{
    return hash_number(key) >> (64 - bits);
}

static uint64_t distance_in(const uint8_t *bytes, size_t size)
{
    uint64_t distance = (uint64_t)(int64_t)(int8_t)bytes[--size];
    while (size--)
        distance = distance << 8 | bytes[size];
    return distance;
}

static void remember_form(struct decoder *decoder, const struct instruction *instruction, const uint8_t *code)
{
    uint64_t key = 1;
    for (size_t i = 0; i < instruction->form_length; i++)
        key = key << 8 | code[i];
    if (!decoder->forms)
        decoder->forms = memory_zeroed((size_t)1 << FORM_BITS, sizeof *decoder->forms);
    decoder->forms[slot_of(key, FORM_BITS)] = (struct known_form){.key = key,
                                                                  .length = instruction->length,
                                                                  .flow = instruction->flow,
                                                                  .has_target = instruction->has_target,
                                                                  .is_padding = instruction->is_padding,
                                                                  .repeats = instruction->repeats};
}

struct instruction decoder_decode(struct decoder *decoder, struct bytes code, uint64_t address)
{
    uint64_t key = 1;
    for (uint8_t taken = 1; decoder->forms && taken <= MIN(code.size, LONGEST_FORM); taken++) {
        key = key << 8 | code.data[taken - 1];
        const struct known_form *form = &decoder->forms[slot_of(key, FORM_BITS)];
        if (form->key != key || form->length > code.size)
            continue;
        uint64_t end = address + form->length;
        return (struct instruction){
            .address = address,
            .target = form->has_target ? end + distance_in(code.data + taken, (size_t)(form->length - taken)) : 0,
            .length = form->length,
            .form_length = taken,
            .flow = form->flow,
            .has_target = form->has_target,
            .is_padding = form->is_padding,
            .repeats = form->repeats};
    }
    struct instruction instruction = decoder->isa->decode(code, address);
    if (instruction.form_length && instruction.form_length <= LONGEST_FORM)
        remember_form(decoder, &instruction, code.data);
    return instruction;
}

struct operation decoder_describe(struct decoder *decoder, const struct semantics *semantics,
                                  const struct instruction *instruction, const uint8_t *code)
{
    struct bytes bytes = {.data = code, .size = instruction->length};
    if (!instruction->form_length || instruction->length > LONGEST_KEY)
        return semantics->describe(bytes, instruction->address);
    /* An operation says nothing of where a branch goes. */
    uint8_t size = instruction->has_target ? instruction->form_length : instruction->length;
    uint64_t key[2] = {0, (uint64_t)size << 56};
    for (size_t i = 0; i < size; i++)
        key[i / 8] |= (uint64_t)code[i] << i % 8 * 8;
    if (!decoder->operations)
        decoder->operations = memory_zeroed((size_t)1 << OPERATION_BITS, sizeof *decoder->operations);
    struct known_operation *known = &decoder->operations[slot_of(key[0] ^ key[0] >> 29 ^ key[1], OPERATION_BITS)];
    if (known->key[0] == key[0] && known->key[1] == key[1])
        return known->operation;
    struct operation operation = semantics->describe(bytes, instruction->address);
    if (!operation.memory.is_pc_relative)
        *known = (struct known_operation){.key = {key[0], key[1]}, .operation = operation};
    return operation;
}

void decoder_free(struct decoder *decoder)
{
    free(TAKE(decoder->forms));
    free(TAKE(decoder->operations));
}
