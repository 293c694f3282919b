#include "analyze/findings/lambda_names.h"

#include "base/text.h"
#include "profile/model/generated_names.h"
#include "recording/line_table.h"

/* The class's own method either has inlined the body, or calls it. */
static const char *body_in(struct arena *arena, const struct code *code)
{
    AUTO(line_table_free) struct line_table lines = {0};
    line_table_decode(code->lines, &lines);
    vector_each (frame, &lines.frames) {
        if (frame->caller == NO_FRAME ? !frame->bytecode || !text_starts_with(frame->bytecode, "invoke")
                                      : lines.frames.items[frame->caller].caller != NO_FRAME)
            continue;
        const char *callee = frame->caller == NO_FRAME ? frame->detail : lines.methods.items[frame->method].name;
        if (callee && is_forwarded_call(code->name, callee))
            return arena_format(arena, "%s", callee);
    }
    return NULL;
}

static const char *name_of(const struct finding_search *search, const char *class)
{
    vector_each (code, &search->report->profile->codes) {
        const char *rest = text_starts_with((*code)->name, class) ? (*code)->name + strlen(class) : "";
        bool is_of_class = text_starts_with(rest, "::") || text_starts_with(rest, "/0x");
        const char *body = is_of_class ? body_in(search->arena, *code) : NULL;
        if (body)
            return body;
    }
    return class;
}

struct share_list lambdas_name(const struct finding_search *search, struct share_list receivers)
{
    struct named_share *named = arena_copy(search->arena, receivers.items, receivers.count * sizeof *named);
    for (size_t i = 0; i < receivers.count; i++)
        /* Across runs, all the lambdas of a class whose bodies are not known have one name. */
        if (strstr(named[i].name, "$$Lambda") && !text_ends_with(named[i].name, "$$Lambda"))
            named[i].name = name_of(search, named[i].name);
    return (struct share_list){.items = named, .count = receivers.count};
}
