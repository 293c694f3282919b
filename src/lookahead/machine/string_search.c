#include "lookahead/machine/string_search.h"

enum { STRING_SIZE = 16 };
enum control { HAS_WORDS = 1, IS_SIGNED = 2, INVERTS = 16, INVERTS_VALID_ONLY = 32, FINDS_LAST = 64 };
enum comparison { ANY_OF_SET, IN_RANGES, EACH_EQUAL, SUBSTRING };

struct string {
    int32_t items[STRING_SIZE];
    int length;
};

/* `length` is NULL for a string that ends at a 0. Returns false unless all of the string is known. */
static bool read_string(const struct vector *vector, const struct slot *length, unsigned control, struct string *string)
{
    unsigned width = control & HAS_WORDS ? 2 : 1;
    int64_t given = length ? (int64_t)length->value : STRING_SIZE, limit = STRING_SIZE / width;
    *string = (struct string){.length = (int)(given < -limit || given > limit ? limit : given < 0 ? -given : given)};
    for (int i = 0; i < string->length; i++) {
        uint64_t value = 0, unknown = 0;
        memcpy(&value, vector->bytes + (unsigned)i * width, width);
        memcpy(&unknown, vector->unknown + (unsigned)i * width, width);
        if (unknown)
            return false;
        string->items[i] = control & IS_SIGNED ? (int32_t)sign_extended(value, 8 * width) : (int32_t)value;
        if (!length && !value)
            string->length = i;
    }
    return !length || !length->unknown;
}

static bool matches_at(enum comparison comparison, const struct string *wanted, const struct string *text, int at,
                       int count)
{
    if (comparison == EACH_EQUAL)
        return (at < wanted->length) == (at < text->length) &&
               (at >= text->length || wanted->items[at] == text->items[at]);
    bool matches = comparison == SUBSTRING;
    for (int i = 0; i < wanted->length; i++) {
        if (comparison == SUBSTRING)
            matches &= at + i >= count || (at + i < text->length && wanted->items[i] == text->items[at + i]);
        else if (comparison == ANY_OF_SET)
            matches |= at < text->length && wanted->items[i] == text->items[at];
        else if (i % 2)
            matches |=
                at < text->length && wanted->items[i - 1] <= text->items[at] && text->items[at] <= wanted->items[i];
    }
    return matches;
}

void string_search_run(struct machine *machine, const struct micro_op *op)
{
    const struct vector *a = &machine->vectors[op->a], *b = &machine->vectors[op->b];
    const struct slot lengths[] = {machine->slots[op->c], machine->slots[op->c + 1]};
    unsigned control = (unsigned)op->constant, found = 0;
    int count = control & HAS_WORDS ? STRING_SIZE / 2 : STRING_SIZE;
    struct string wanted, text;
    if (!read_string(a, op->c ? &lengths[0] : NULL, control, &wanted) ||
        !read_string(b, op->c ? &lengths[1] : NULL, control, &text)) {
        machine->slots[op->to] = machine->slots[SLOT_FLAGS] = (struct slot){.unknown = ALL_FLAGS};
        return;
    }
    for (int at = 0; at < count; at++) {
        bool inverts = control & INVERTS && (!(control & INVERTS_VALID_ONLY) || at < text.length);
        found |= (unsigned)(matches_at(control >> 2 & 3, &wanted, &text, at, count) != inverts) << at;
    }
    int index = !found ? count : control & FINDS_LAST ? 31 - __builtin_clz(found) : __builtin_ctz(found);
    uint32_t origin = MAX(a->origin, b->origin);
    machine->slots[op->to] = (struct slot){.value = (uint64_t)index, .origin = origin};
    machine->slots[SLOT_FLAGS] =
        (struct slot){.value = (found ? FLAG_CARRY : 0U) | (text.length < count ? FLAG_ZERO : 0U) |
                               (wanted.length < count ? FLAG_SIGN : 0U) | (found & 1 ? FLAG_OVERFLOW : 0U),
                      .origin = origin};
}
