#include "recording/references.h"

#include "recording/record.h"

void references_add(struct buffer *references, uint64_t address, const char *name)
{
    buffer_add_varint(references, address);
    name_encode(references, name);
}

const char *references_find(struct bytes references, uint64_t address)
{
    struct cursor cursor = cursor_over(references);
    while (cursor_left(&cursor)) {
        uint64_t named = cursor_varint(&cursor);
        const char *name = name_decode(&cursor);
        if (named == address && *name)
            return name;
    }
    return NULL;
}

const char *references_next_name(struct cursor *references)
{
    if (!cursor_left(references))
        return NULL;
    cursor_varint(references);
    return name_decode(references);
}
