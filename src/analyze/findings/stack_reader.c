#include "analyze/findings/stack_reader.h"

#include "analyze/code/function_purposes.h"
#include "base/text.h"
#include "profile/model/library_role.h"

struct stack_reader stack_reader_of_piece(struct analysis_cache *cache, const struct time_piece *piece)
{
    struct stack_reader reader = {.cache = cache, .next = {.code = piece->code, .frame = piece->frame}};
    if (piece->path)
        reader.walk = calls_walk(&cache->profile->calls, piece->path);
    return reader;
}

struct stack_reader stack_reader_of_path(struct analysis_cache *cache, const struct call_path *path)
{
    struct frame *frame =
        analysis_cache_call_frame(cache, &(struct call_site){.code = path->code, .offset = path->offset});
    return (struct stack_reader){
        .cache = cache, .walk = calls_walk(&cache->profile->calls, path), .next = {.code = path->code, .frame = frame}};
}

bool stack_reader_next(struct stack_reader *reader, struct code_line *line)
{
    if (!reader->next.frame) {
        const struct call_site *site = caller_walk_next(&reader->walk);
        if (!site)
            return false;
        reader->next = (struct code_line){.code = site->code, .frame = analysis_cache_call_frame(reader->cache, site)};
    }
    *line = reader->next;
    reader->next.frame = line->frame->caller;
    return true;
}

/* Of a class that has its source file's name, only bridges and accessors lack lines. A lambda's class has neither. */
static bool only_forwards(const struct frame *frame)
{
    return frame->bci >= 0 && !frame->line && ((frame->file && *frame->file) || strstr(frame->method, "$$Lambda"));
}

/* A program may have its allocator or its unwinder in its own file. */
bool line_is_programs_own(struct code_line line)
{
    return method_is_programs_own(line.code, line.frame->method, line.frame->file) &&
           !text_ends_with(line.frame->method, "@plt") && !only_forwards(line.frame) &&
           (line.code->kind != KIND_NATIVE || function_purpose_of(line.code).standing == FUNCTION_OF_PROGRAM);
}

struct code_line stack_reader_find_own(struct stack_reader reader)
{
    for (struct code_line line; stack_reader_next(&reader, &line);)
        if (line_is_programs_own(line))
            return line;
    return (struct code_line){0};
}

bool stack_reader_passes(struct stack_reader reader, const char *const *globs)
{
    for (struct code_line line; stack_reader_next(&reader, &line) && !line_is_programs_own(line);)
        if (text_matches_any(globs, line.frame->method))
            return true;
    return false;
}
