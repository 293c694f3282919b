/* The syntax of -e, and the names and terms in it. Nothing is opened. */
#include "fuzz.h"

#include "base/buffer.h"
#include "collect/events/generic_events.h"
#include "collect/events/pmu.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct pmu pmu = {.name = "cpu", .folder = "/nonexistent"};
    AUTO(buffer_free) struct buffer text = {0};
    AUTO(arena_free) struct arena arena = {0};
    AUTO(vector_free) event_spellings list = {0};
    buffer_add(&text, data, size);
    error_free(event_list_parse(buffer_text(&text), &arena, &list));
    vector_each (event, &list) {
        struct event_encoding encoding = {0};
        REQUIRE(*event->name && event->leader <= (size_t)(event - list.items) && event->modifiers.precision <= 4);
        generic_event_find(event->name, &encoding);
        raw_code_parse(event->name, encoding.config);
        for (size_t i = 0; i < event->term_count; i++)
            error_free(pmu_apply_term(&pmu, event->terms[i], &arena, &encoding));
    }
    return 0;
}
