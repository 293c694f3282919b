/* However a compilation log is cut into reads, it gives the same events, whose calls can be read back. */
#include "fuzz.h"

#include "formats/compile_log.h"
#include "recording/kept_calls.h"

static void encode(void *out, const struct log_event *event)
{
    const uint64_t numbers[] = {event->kind,   event->time,  event->compile_id, event->tier,
                                event->is_osr, event->cause, event->site.index, event->outermost.index};
    const char *const texts[] = {event->text, event->method.name, event->method.signature, event->site.method,
                                 event->outermost.method};
    buffer_add(out, numbers, sizeof numbers);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        REQUIRE(texts[i]);
        buffer_add_string(out, texts[i]);
    }
    buffer_add_blob(out, event->calls);
    struct kept_call call;
    for (struct cursor cursor = cursor_over(event->calls); cursor_left(&cursor);)
        REQUIRE(kept_calls_next(&cursor, &call));
}

static void parse(struct bytes input, size_t piece, struct buffer *out)
{
    AUTO(compile_log_free) struct compile_log log = {.listen = encode, .context = out};
    for (size_t at = 0; at < input.size; at += piece)
        compile_log_feed(&log, (struct bytes){.data = input.data + at, .size = MIN(piece, input.size - at)});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    require_same_in_pieces(parse, data, size);
    return 0;
}
