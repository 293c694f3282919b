#include "collect/trace/trace_decoder.h"

#include "base/cursor.h"

_Static_assert((int)TRACE_ARGUMENT_LIMIT == PROBE_ARGUMENT_LIMIT, "the BPF program reads every argument");

static enum trace_read read_for(enum probe_type type, const struct usdt_argument *argument)
{
    if (argument->location == USDT_UNREADABLE ||
        (type == TYPE_COUNTED_STRING && argument[1].location == USDT_UNREADABLE))
        return READ_NOTHING;
    return type == TYPE_STRING ? READ_STRING : type == TYPE_COUNTED_STRING ? READ_COUNTED_STRING : READ_NUMBER;
}

size_t trace_decoder_init(struct trace_decoder *decoder, const struct probe_site *site, const struct probe_types *types,
                          struct trace_site *instructions)
{
    *decoder = (struct trace_decoder){.site = site};
    size_t count = site->arguments.count, used = 0;
    for (size_t i = 0; i < count && used < types->count; i++, used++) {
        bool is_counted = types->items[used] == TYPE_COUNTED_STRING;
        if (is_counted && i + 1 == count)
            break;
        decoder->types[i] = types->items[used];
        i += is_counted;
    }
    *instructions = (struct trace_site){.count = count};
    for (size_t i = 0; i < count; i++) {
        const struct usdt_argument *argument = &site->arguments.items[i];
        instructions->arguments[i] = (struct trace_argument){
            .offset = argument->offset,
            .base = argument->base,
            .index = argument->index,
            .read = (uint8_t)read_for(decoder->types[i], argument),
            .in_memory = argument->location == USDT_MEMORY,
            .size = argument->size,
            .scale = argument->scale,
        };
    }
    return types->count - used;
}

static struct probe_value decode_number(const struct usdt_argument *argument, enum probe_type type, uint64_t raw)
{
    struct usdt_argument as_asked = *argument;
    as_asked.is_signed &= type == TYPE_INTEGER;
    enum probe_value_kind kind = as_asked.is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
    return (struct probe_value){.kind = type == TYPE_ADDRESS ? VALUE_ADDRESS : kind,
                                .number = usdt_argument_value(&as_asked, raw)};
}

static struct probe_value decode_string(struct bytes bytes, char **room)
{
    char *start = *room;
    if (bytes.size)
        memcpy(start, bytes.data, bytes.size);
    start[bytes.size] = 0;
    *room += bytes.size + 1;
    return (struct probe_value){.kind = VALUE_STRING, .text = start};
}

void trace_decoder_decode(const struct trace_decoder *decoder, const struct trace_record *record, struct bytes body,
                          struct buffer *text, struct probe_hit *hit, struct argument_problems *argument_problems)
{
    const struct usdt_arguments *arguments = &decoder->site->arguments;
    struct cursor strings = cursor_over(body), numbers = cursor_over(cursor_take(&strings, arguments->count * 8));
    char *room = (char *)buffer_reserve(text, body.size + PROBE_ARGUMENT_LIMIT);
    *hit =
        (struct probe_hit){.time = record->time, .pid = record->pid, .tid = record->tid, .probe = decoder->site->probe};
    for (size_t i = 0; i < arguments->count; i++) {
        enum probe_type type = decoder->types[i];
        enum trace_read read = read_for(type, &arguments->items[i]);
        uint64_t raw = cursor_u64(&numbers);
        struct probe_value value = {.kind = VALUE_NULL};
        if (read == READ_NUMBER) {
            value = decode_number(&arguments->items[i], type, raw);
        } else if (read != READ_NOTHING && raw != TRACE_NO_STRING) {
            value = decode_string(cursor_take(&strings, raw), &room);
            argument_problems->cut += raw == TRACE_STRING_LIMIT;
        }
        bool is_counted = type == TYPE_COUNTED_STRING, has_failed = record->unreadable >> i & (is_counted ? 3 : 1);
        argument_problems->unreadable += has_failed && read != READ_NOTHING;
        hit->values[hit->count++] = has_failed ? (struct probe_value){.kind = VALUE_NULL} : value;
        cursor_take(&numbers, is_counted ? 8 : 0);
        i += is_counted;
    }
}
