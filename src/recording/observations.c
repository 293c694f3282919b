#include "recording/observations.h"

#include "base/cursor.h"

/* A table of any kind, as rows of numbers. */
typedef VECTOR(uint64_t) any_table;

#define TABLE(member, signed_columns_)                                                                                 \
    {                                                                                                                  \
        .offset = offsetof(struct observations, member),                                                               \
        .width = sizeof(*((struct observations *)0)->member.items) / sizeof(uint64_t),                                 \
        .signed_columns = signed_columns_                                                                              \
    }
#define COLUMN(type, field) (1U << offsetof(struct type, field) / sizeof(uint64_t))

static const struct table_form {
    size_t offset, width;
    unsigned signed_columns;
} forms[] = {TABLE(runs, 0),
             TABLE(branches, 0),
             TABLE(accesses, COLUMN(observed_access, stride)),
             TABLE(targets, COLUMN(observed_target, distance)),
             TABLE(paths, 0),
             TABLE(counters, 0),
             TABLE(sharings, 0)};

static any_table table_of(const struct observations *observations, const struct table_form *form)
{
    any_table table;
    memcpy(&table, (const char *)observations + form->offset, sizeof table);
    return table;
}

static void set_table(struct observations *observations, const struct table_form *form, any_table table)
{
    memcpy((char *)observations + form->offset, &table, sizeof table);
}

/* Columns compress better than rows. Each address is from the one before, through all the tables. */
void observations_encode(struct buffer *out, const struct observations *observations)
{
    uint64_t address = 0;
    for (const struct table_form *form = forms; form < forms + COUNT_OF(forms); form++) {
        any_table table = table_of(observations, form);
        if (!table.count)
            continue;
        buffer_add_varint(out, (uint64_t)(form - forms));
        buffer_add_varint(out, form->width);
        buffer_add_varint(out, table.count);
        for (size_t row = 0; row < table.count; address = table.items[row++ * form->width])
            buffer_add_signed(out, (int64_t)(table.items[row * form->width] - address));
        for (size_t column = 1; column < form->width; column++)
            for (size_t row = 0; row < table.count; row++)
                if (form->signed_columns >> column & 1)
                    buffer_add_signed(out, (int64_t)table.items[row * form->width + column]);
                else
                    buffer_add_varint(out, table.items[row * form->width + column]);
    }
}

/* `form` is NULL for a table of a later release, which is read only to get past it. */
static void decode_table(struct cursor *cursor, const struct table_form *form, struct observations *observations,
                         uint64_t *address)
{
    size_t width = cursor_count(cursor, 1), count = cursor_count(cursor, MAX(width, 1)), kept = form ? form->width : 0;
    any_table table = form ? table_of(observations, form) : (any_table){0};
    cursor->failed |= !width || table.count;
    if (cursor->failed)
        return;
    if (form) {
        table.items = memset(vector_grown(table.items, &table.capacity, count, kept * sizeof(uint64_t)), 0,
                             count * kept * sizeof(uint64_t));
        table.count = count;
        set_table(observations, form, table);
    }
    for (size_t column = 0; count && column < width; column++) {
        for (size_t row = 0; row < count; row++) {
            bool is_signed = !column || (column < kept && form->signed_columns >> column & 1);
            uint64_t value = is_signed ? (uint64_t)cursor_signed(cursor) : cursor_varint(cursor);
            value = column ? value : (*address += value);
            if (column < kept)
                table.items[row * kept + column] = value;
        }
    }
}

bool observations_decode(struct bytes encoded, struct observations *observations)
{
    struct cursor cursor = cursor_over(encoded);
    observations_clear(observations);
    for (uint64_t address = 0; cursor_left(&cursor) && !cursor.failed;) {
        uint64_t kind = cursor_varint(&cursor);
        decode_table(&cursor, kind < COUNT_OF(forms) ? &forms[kind] : NULL, observations, &address);
    }
    if (cursor.failed)
        observations_clear(observations);
    return !cursor.failed;
}

void observations_clear(struct observations *observations)
{
    for (const struct table_form *form = forms; form < forms + COUNT_OF(forms); form++) {
        any_table table = table_of(observations, form);
        table.count = 0;
        set_table(observations, form, table);
    }
}

void observations_free(struct observations *observations)
{
    for (const struct table_form *form = forms; form < forms + COUNT_OF(forms); form++)
        vector_free((char *)observations + form->offset);
}
