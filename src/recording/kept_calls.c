#include "recording/kept_calls.h"

#include "recording/record.h"

void kept_calls_add(struct buffer *encoded, const struct kept_call *call)
{
    buffer_add_blob(encoded, call->path);
    name_encode(encoded, call->caller);
    name_encode(encoded, call->callee);
    buffer_add_varint(encoded, call->callee_size);
    name_encode(encoded, call->reason);
}

bool kept_calls_next(struct cursor *cursor, struct kept_call *call)
{
    call->path = cursor_blob(cursor);
    call->caller = name_decode(cursor);
    call->callee = name_decode(cursor);
    call->callee_size = cursor_varint(cursor);
    call->reason = name_decode(cursor);
    return !cursor->failed;
}
