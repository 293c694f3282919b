#include "formats/xctrace.h"

#include "base/arena.h"
#include "base/text.h"
#include "base/vector.h"
#include "recording/record.h"

#include <expat.h>

enum { NESTING_LIMIT = 32, TEXT_LIMIT = 1 << 20, DEPTH_LIMIT = STACK_DEPTH_LIMIT };

enum tag {
    TAG_OTHER,
    TAG_ROW,
    TAG_TIME,
    TAG_THREAD,
    TAG_TID,
    TAG_PROCESS,
    TAG_PID,
    TAG_NANOSECONDS,
    TAG_CYCLES,
    TAG_EVENTS,
    TAG_COUNTERS,
    TAG_TAGGED_STACK,
    TAG_STACK,
    TAG_ADDRESSES,
    TAG_FRAME,
    TAG_BINARY,
    TAG_SOURCE,
    TAG_PATH,
    TAG_COUNT
};

static const char *const tag_names[TAG_COUNT] = {
    [TAG_ROW] = "row",
    [TAG_TIME] = "sample-time",
    [TAG_THREAD] = "thread",
    [TAG_TID] = "tid",
    [TAG_PROCESS] = "process",
    [TAG_PID] = "pid",
    [TAG_NANOSECONDS] = "weight",
    [TAG_CYCLES] = "cycle-weight",
    [TAG_EVENTS] = "pmc-event",
    [TAG_COUNTERS] = "pmc-events",
    [TAG_TAGGED_STACK] = "tagged-backtrace",
    [TAG_STACK] = "backtrace",
    [TAG_ADDRESSES] = "text-addresses",
    [TAG_FRAME] = "frame",
    [TAG_BINARY] = "binary",
    [TAG_SOURCE] = "source",
    [TAG_PATH] = "path",
};

/* An element keeps only the attributes that some tag needs. `label` is its name, else its fmt. */
struct element {
    enum tag tag;
    uint32_t child_count;
    const char *label, *text, *architecture;
    uint64_t number; /* This is its addr, load-addr or line; else its text. */
    const struct element *const *children;
};

struct open_element {
    struct element element;
    uint64_t id, reference;
    size_t first_child;
};

struct xctrace {
    xctrace_visitor *visit;
    void *context;
    XML_Parser xml;
    struct arena arena;
    struct map by_id;
    struct open_element open[NESTING_LIMIT];
    size_t depth;
    VECTOR(const struct element *) children;
    struct buffer text;
    VECTOR(struct xctrace_frame) frames;
    VECTOR(uint64_t) counters;
    bool is_complete;
    bool is_biased; /* Its lists of numbers, too, start one past the pc. */
    struct error *failure;
};

static const struct element *child_of(const struct element *parent, enum tag tag)
{
    static const struct element absent;
    for (uint32_t i = 0; i < MIN(parent->child_count, NESTING_LIMIT); i++)
        if (parent->children[i]->tag == tag)
            return parent->children[i];
    return &absent;
}

/* Where it knows no name, xctrace repeats the address. */
static const char *symbol_in(const char *label)
{
    return label && !text_starts_with(label, "0x") ? label : NULL;
}

static void add_frame(struct xctrace *parser, const struct element *frame)
{
    const struct element *binary = child_of(frame, TAG_BINARY), *source = child_of(frame, TAG_SOURCE);
    /* The innermost address is one past the pc, so that it can be treated as the return addresses are. */
    vector_push(&parser->frames, {.address = frame->number - (frame->number && !parser->frames.count),
                                  .symbol = symbol_in(frame->label),
                                  .binary = binary->label,
                                  .architecture = binary->architecture,
                                  .file = child_of(source, TAG_PATH)->text,
                                  .load_address = binary->number,
                                  .line = (uint32_t)source->number});
}

/* Before Xcode 14.3, a stack is lists of numbers, with the innermost frame's name in its label. */
static void add_addresses(struct xctrace *parser, const char *text, const char *label)
{
    char *end;
    for (uint64_t address; text && parser->frames.count < DEPTH_LIMIT && (address = strtoull(text, &end, 10));
         text = end) {
        const char *arrow = label && !parser->frames.count ? strstr(label, " \xe2\x86\x90 ") : NULL;
        AUTO_FREE char *name = arrow ? string_format("%.*s", (int)(arrow - label), label) : NULL;
        const char *symbol = parser->frames.count ? NULL : symbol_in(arrow ? name : label);
        vector_push(&parser->frames, {.address = address - (parser->is_biased && !parser->frames.count),
                                      .symbol = arena_intern(&parser->arena, symbol)});
    }
}

static void read_stack(struct xctrace *parser, const struct element *row)
{
    const struct element *tagged = child_of(row, TAG_TAGGED_STACK),
                         *stack = child_of(tagged->tag ? tagged : row, TAG_STACK);
    stack = stack->tag ? stack : tagged;
    parser->frames.count = 0;
    for (uint32_t i = 0; i < stack->child_count && parser->frames.count < DEPTH_LIMIT; i++) {
        if (stack->children[i]->tag == TAG_FRAME)
            add_frame(parser, stack->children[i]);
        else if (stack->children[i]->tag == TAG_ADDRESSES)
            add_addresses(parser, stack->children[i]->text, stack->label);
    }
}

static void visit_row(struct xctrace *parser, const struct element *element)
{
    const struct element *thread = child_of(element, TAG_THREAD), *process = child_of(element, TAG_PROCESS);
    process = process->tag ? process : child_of(thread, TAG_PROCESS);
    const struct element *time = child_of(element, TAG_TIME);
    struct xctrace_row row = {.time = time->number,
                              .pid = child_of(process, TAG_PID)->number,
                              .tid = child_of(thread, TAG_TID)->number,
                              .thread = thread->label,
                              .has_time = time->tag};
    for (enum tag tag = TAG_EVENTS; tag >= TAG_NANOSECONDS; tag--)
        if (child_of(element, tag)->tag) {
            row.unit = XCTRACE_NANOSECONDS + (tag - TAG_NANOSECONDS);
            row.weight = child_of(element, tag)->number;
        }
    read_stack(parser, element);
    parser->counters.count = 0;
    char *end;
    for (const char *text = child_of(element, TAG_COUNTERS)->text; text && parser->counters.count < EVENT_LIMIT;
         text = end) {
        uint64_t count = strtoull(text, &end, 10);
        if (end == text)
            break;
        vector_push(&parser->counters, count);
    }
    row.frames = parser->frames.items;
    row.frame_count = parser->frames.count;
    row.counters = parser->counters.items;
    row.counter_count = parser->counters.count;
    parser->visit(parser->context, &row);
}

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (text_equal(*attributes, name))
            return attributes[1];
    return NULL;
}

static uint64_t number_in(const char **attributes, const char *name, int base)
{
    const char *text = attribute(attributes, name);
    return text ? strtoull(text, NULL, base) : 0;
}

static void fail(struct xctrace *parser, struct error *error)
{
    parser->failure = error_first(parser->failure, error);
    XML_StopParser(parser->xml, XML_FALSE);
}

#define EXPORT_ADVICE                                                                                                  \
    "export the samples with: xctrace export --input FILE.trace --xpath '//table[@schema=\"time-profile\"]', or "      \
    "cpu-profile, or counters-profile"

static void check_schema(struct xctrace *parser, const char *tag, const char *name)
{
    if (text_equal(tag, "trace-toc"))
        fail(parser, error_new("it is xctrace's table of contents; " EXPORT_ADVICE));
    if (!text_equal(tag, "schema"))
        return;
    parser->is_biased = text_equal(name, "cpu-profile");
    if (!name || !text_ends_with(name, "-profile"))
        fail(parser, error_new("it holds xctrace's table \"%s\"; " EXPORT_ADVICE, name ? name : ""));
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct xctrace *parser = context;
    if (parser->depth++ >= NESTING_LIMIT)
        return;
    const char *label = attribute(attributes, "name");
    check_schema(parser, name, label);
    struct element element = {.tag = TAG_COUNT - 1};
    while (element.tag && !text_equal(name, tag_names[element.tag]))
        element.tag--;
    if (element.tag == TAG_THREAD || element.tag >= TAG_STACK)
        element.label = arena_intern(&parser->arena, label ? label : attribute(attributes, "fmt"));
    element.architecture = arena_intern(&parser->arena, attribute(attributes, "arch"));
    element.number =
        number_in(attributes, "addr", 16) + number_in(attributes, "load-addr", 16) + number_in(attributes, "line", 10);
    parser->open[parser->depth - 1] = (struct open_element){.element = element,
                                                            .id = number_in(attributes, "id", 10),
                                                            .reference = number_in(attributes, "ref", 10),
                                                            .first_child = parser->children.count};
    parser->text.size = 0;
}

static void on_text(void *context, const char *text, int length)
{
    struct xctrace *parser = context;
    if (parser->text.size < TEXT_LIMIT)
        buffer_add(&parser->text, text, (size_t)length);
}

static const struct element *keep(struct xctrace *parser, struct element element)
{
    if (element.tag == TAG_COUNTERS || element.tag == TAG_ADDRESSES || element.tag == TAG_PATH)
        element.text = arena_intern(&parser->arena, buffer_text(&parser->text));
    else if (!element.child_count && element.tag < TAG_COUNTERS)
        element.number = strtoull(buffer_text(&parser->text), NULL, 10);
    if (element.child_count)
        element.children = arena_copy(&parser->arena, element.children, element.child_count * sizeof(void *));
    return arena_copy(&parser->arena, &element, sizeof element);
}

static void on_end(void *context, const char *name)
{
    struct xctrace *parser = context;
    if (!parser->depth || --parser->depth >= NESTING_LIMIT)
        return;
    struct open_element *open = &parser->open[parser->depth];
    open->element.child_count = (uint32_t)(parser->children.count - open->first_child);
    open->element.children = open->element.child_count ? parser->children.items + open->first_child : NULL;
    const struct element *done = NULL;
    if (open->element.tag == TAG_ROW)
        visit_row(parser, &open->element);
    else if (open->reference)
        done = map_get_pointer(&parser->by_id, open->reference, 0);
    else if (open->element.tag)
        done = keep(parser, open->element);
    if (open->id)
        map_set_pointer(&parser->by_id, open->id, 0, done);
    parser->children.count = open->first_child;
    if (done)
        vector_push(&parser->children, done);
    if (!parser->depth) {
        parser->is_complete = true;
        XML_StopParser(parser->xml, XML_FALSE);
    }
}

struct xctrace *xctrace_new(xctrace_visitor *visit, void *context)
{
    struct xctrace *parser = memory_zeroed(1, sizeof *parser);
    parser->visit = visit;
    parser->context = context;
    if (!(parser->xml = XML_ParserCreate("UTF-8")))
        memory_exhausted();
    XML_SetUserData(parser->xml, parser);
    XML_SetElementHandler(parser->xml, on_start, on_end);
    XML_SetCharacterDataHandler(parser->xml, on_text);
    return parser;
}

struct error *xctrace_parse(struct xctrace *parser, struct bytes part)
{
    bool is_sound = parser->is_complete ||
                    XML_Parse(parser->xml, (const char *)part.data, (int)part.size, !part.size) == XML_STATUS_OK;
    if (is_sound || parser->failure || parser->is_complete || !part.size)
        return TAKE(parser->failure);
    return error_new("its XML is malformed at line %lu of the document: %s; export it again",
                     (unsigned long)XML_GetCurrentLineNumber(parser->xml),
                     XML_ErrorString(XML_GetErrorCode(parser->xml)));
}

bool xctrace_is_complete(const struct xctrace *parser)
{
    return parser->is_complete;
}

void xctrace_free(struct xctrace *parser)
{
    if (!parser)
        return;
    XML_ParserFree(parser->xml);
    arena_free(&parser->arena);
    map_free(&parser->by_id);
    vector_free(&parser->children);
    vector_free(&parser->frames);
    vector_free(&parser->counters);
    buffer_free(&parser->text);
    error_free(parser->failure);
    free(parser);
}
