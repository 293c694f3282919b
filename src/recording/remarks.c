#include "recording/remarks.h"

#include "recording/record.h"

void remarks_add(struct buffer *encoded, struct remark remark)
{
    buffer_add_varint(encoded, remark.offset);
    buffer_add_varint(encoded, remark.kind);
    name_encode(encoded, remark.text);
}

void remarks_decode(struct bytes encoded, remark_vector *remarks)
{
    struct cursor cursor = cursor_over(encoded);
    for (uint64_t last = 0; cursor_left(&cursor);) {
        uint64_t offset = cursor_varint(&cursor), kind = cursor_varint(&cursor);
        const char *text = name_decode(&cursor);
        if (cursor.failed || offset < last || offset > CODE_SIZE_LIMIT)
            return;
        if (kind < REMARK_KIND_COUNT)
            vector_push(remarks, {.offset = (uint32_t)offset, .kind = (enum remark_kind)kind, .text = text});
        last = offset;
    }
}

bool remarks_have_instructions(struct bytes encoded)
{
    AUTO(vector_free) remark_vector remarks = {0};
    remarks_decode(encoded, &remarks);
    vector_each (remark, &remarks)
        if (remark->kind == REMARK_INSTRUCTION)
            return true;
    return false;
}

const char *remarks_find(const remark_vector *remarks, uint32_t offset, enum remark_kind kind)
{
    for (size_t at = vector_partition(remarks, remark, remark->offset < offset);
         at < remarks->count && remarks->items[at].offset == offset; at++)
        if (remarks->items[at].kind == kind)
            return remarks->items[at].text;
    return NULL;
}
