#include "import/hotspot/hotspot_listing.h"

#include "base/text.h"

enum { LONGEST_STEP = 64, COMMENT_LIMIT = 1 << 19, LEAD_IN_LIMIT = 512, TEXT_LIMIT = 1024 };

void hotspot_listing_open(struct hotspot_listing *listing, struct code_record code)
{
    code.name = arena_intern(&listing->arena, code.name);
    code.signature = arena_intern(&listing->arena, code.signature);
    listing->code = code;
    listing->is_open = true;
}

bool hotspot_listing_continues_at(const struct hotspot_listing *listing, uint64_t address)
{
    const struct code_record *code = &listing->code;
    if (!listing->is_open || !address || address > UINT64_MAX - CODE_SIZE_LIMIT ||
        (code->size && address - code->address >= code->size))
        return false;
    if (!listing->start)
        return true;
    if (address - listing->start >= CODE_SIZE_LIMIT / 2)
        return false;
    return listing->bytes.size ? address == listing->start + listing->bytes.size
                               : address - listing->last <= LONGEST_STEP;
}

static void add_entry(struct hotspot_listing *listing, struct listing_comment entry)
{
    entry.offset = (uint32_t)(listing->last - listing->start);
    entry.order = (uint32_t)listing->comments.count;
    if (listing->comments.count < COMMENT_LIMIT)
        vector_push(&listing->comments, entry);
}

static const char *keep_text(struct hotspot_listing *listing, const char *text)
{
    size_t length = strnlen(text, TEXT_LIMIT);
    return memcpy(arena_zeroed(&listing->arena, length + 1, 1), text, length);
}

static void add_remark(struct hotspot_listing *listing, enum remark_kind kind, enum anchor anchor, const char *text)
{
    if (*text && listing->comments.count < COMMENT_LIMIT)
        add_entry(listing, (struct listing_comment){.anchor = anchor,
                                                    .remark = {.kind = kind, .text = keep_text(listing, text)}});
}

static void add_target(struct hotspot_listing *listing, const char *comment)
{
    static const char start[] = "{runtime_call ";
    if (!text_starts_with(comment, start))
        return;
    AUTO_FREE char *name = string_format("%.*s", (int)strcspn(comment + strlen(start), "}"), comment + strlen(start));
    add_remark(listing, REMARK_TARGET, ANCHOR_START, name);
}

static uint32_t frame_for(struct hotspot_listing *listing, uint32_t caller, struct hotspot_frame frame)
{
    struct line_table *lines = &listing->lines;
    bool is_own = text_equal(frame.method, listing->code.name) && caller == NO_FRAME;
    uint64_t method = map_get(&listing->method_numbers, (uintptr_t)frame.method, is_own);
    if (!method) {
        vector_push(&lines->methods, {.name = frame.method, .signature = is_own ? listing->code.signature : NULL});
        map_set(&listing->method_numbers, (uintptr_t)frame.method, is_own, method = lines->methods.count);
    }
    uint64_t position = method << 32 | (uint32_t)frame.bci, number = map_get(&listing->frame_numbers, caller, position);
    if (!number) {
        vector_push(&lines->frames,
                    {.caller = caller, .method = (uint32_t)method - 1, .line = frame.line, .bci = frame.bci});
        map_set(&listing->frame_numbers, caller, position, number = lines->frames.count);
    }
    return (uint32_t)number - 1;
}

/* The bytecode comes as "getfield x {reexecute=0 ...}", and the frames innermost first. */
static void end_scope(struct hotspot_listing *listing)
{
    uint32_t frame = NO_FRAME;
    for (size_t i = listing->comments.count < COMMENT_LIMIT ? listing->scope.count : 0; i--;)
        frame = frame_for(listing, frame, listing->scope.items[i]);
    struct line_frame *innermost = frame == NO_FRAME ? NULL : &listing->lines.frames.items[frame];
    if (innermost && listing->bytecode && !innermost->bytecode && innermost->bci >= 0) {
        AUTO_FREE char *words = string_format("%.*s", (int)strcspn(listing->bytecode, "{"), listing->bytecode);
        char *rest = words;
        innermost->bytecode = arena_intern(&listing->arena, strsep(&rest, " "));
        innermost->detail = arena_intern(&listing->arena, strsep(&rest, " "));
    }
    if (innermost)
        add_entry(listing, (struct listing_comment){.anchor = ANCHOR_END,
                                                    .frame = frame,
                                                    .is_at_call = listing->bytecode &&
                                                                  text_starts_with(listing->bytecode, "invoke")});
    listing->scope.count = 0;
    listing->bytecode = NULL;
}

void hotspot_listing_add_comment(struct hotspot_listing *listing, char *comment)
{
    struct hotspot_frame frame;
    if (!listing->start || listing->comments.count >= COMMENT_LIMIT)
        return;
    if (*comment == '*') {
        end_scope(listing);
        /* After a short bytecode, the first frame is on the same line. */
        char *more = strstr(comment, "; - ");
        if (more)
            *more = 0;
        listing->bytecode = arena_intern(&listing->arena, comment + 1);
        comment = more ? more + strlen("; ") : comment + strlen(comment);
    }
    if (!hotspot_frame_parse(comment, &frame)) {
        add_remark(listing, REMARK_COMMENT, strstr(comment, "OopMap") ? ANCHOR_END : ANCHOR_START, comment);
        add_target(listing, comment);
    } else if (listing->scope.count < INLINE_DEPTH_LIMIT) {
        frame.method = arena_intern(&listing->arena, *frame.method ? frame.method : "?");
        vector_push(&listing->scope, frame);
    }
}

void hotspot_listing_add_lead_in(struct hotspot_listing *listing, const char *text)
{
    if (listing->is_open && listing->lead_ins.count < LEAD_IN_LIMIT)
        vector_push(&listing->lead_ins, keep_text(listing, text));
}

void hotspot_listing_add_line(struct hotspot_listing *listing, const struct hotspot_line *line, struct bytes bytes)
{
    end_scope(listing);
    listing->start = listing->start ? listing->start : line->address;
    listing->last = line->address;
    vector_each (text, &listing->lead_ins) {
        if (text_equal(*text, "[Verified Entry Point]"))
            listing->code.entry_offset = listing->last - listing->start;
        if (text_equal(*text, "[Stub Code]") && !listing->code.stub_offset)
            listing->code.stub_offset = listing->last - listing->start;
        add_remark(listing, REMARK_COMMENT, ANCHOR_START, *text);
    }
    listing->lead_ins.count = 0;
    /* Bytes that follow instructions given as text are dropped. */
    if (bytes.size && line->address == listing->start + listing->bytes.size)
        buffer_add(&listing->bytes, bytes.data, bytes.size);
    else if (!bytes.size && !listing->bytes.size)
        add_remark(listing, REMARK_INSTRUCTION, ANCHOR_START, line->text);
    if (line->comment)
        hotspot_listing_add_comment(listing, line->comment);
}

bool hotspot_listing_mark(struct hotspot_listing *listing, uint64_t address, const char *text)
{
    uint64_t last = listing->last;
    if (!listing->start || address < listing->start ||
        (address > last && address - listing->start >= listing->bytes.size))
        return false;
    end_scope(listing);
    listing->last = address;
    add_remark(listing, REMARK_COMMENT, ANCHOR_START, text);
    listing->last = last;
    return true;
}

void hotspot_listing_close(struct hotspot_listing *listing)
{
    end_scope(listing);
}

void hotspot_listing_free(struct hotspot_listing *listing)
{
    buffer_free(&listing->bytes);
    vector_free(&listing->comments);
    vector_free(&listing->lead_ins);
    vector_free(&listing->scope);
    line_table_free(&listing->lines);
    map_free(&listing->method_numbers);
    map_free(&listing->frame_numbers);
    arena_free(&listing->arena);
    *listing = (struct hotspot_listing){0};
}
