#include "analyze/findings/stack_reader.h"

#include "analyze/code/function_purposes.h"
#include "analyze/findings/made_up_methods.h"
#include "base/text.h"
#include "profile/model/library_role.h"

struct stack_reader stack_reader_of_piece(const struct finding_search *search, const struct time_piece *piece)
{
    struct stack_reader reader = {.search = search, .next = {.code = piece->code, .frame = piece->frame}};
    if (piece->path)
        reader.walk = calls_walk(&search->cache->profile->calls, piece->path);
    return reader;
}

struct stack_reader stack_reader_of_path(const struct finding_search *search, const struct call_path *path)
{
    struct frame *frame =
        analysis_cache_call_frame(search->cache, &(struct call_site){.code = path->code, .offset = path->offset});
    return (struct stack_reader){.search = search,
                                 .walk = calls_walk(&search->cache->profile->calls, path),
                                 .next = {.code = path->code, .frame = frame}};
}

bool stack_reader_next(struct stack_reader *reader, struct code_line *line)
{
    if (!reader->next.frame) {
        const struct call_site *site = caller_walk_next(&reader->walk);
        if (!site)
            return false;
        reader->next =
            (struct code_line){.code = site->code, .frame = analysis_cache_call_frame(reader->search->cache, site)};
    }
    *line = reader->next;
    reader->next.frame = line->frame->caller;
    return true;
}

/* A program may have its allocator or its unwinder in its own file. */
bool line_is_programs_own(const struct finding_search *search, struct code_line line)
{
    return method_is_programs_own(line.code, line.frame->method, line.frame->file) &&
           !text_ends_with(line.frame->method, "@plt") && !method_is_made_up(search, line) &&
           (line.code->kind != KIND_NATIVE || function_purpose_of(line.code).standing == FUNCTION_OF_PROGRAM);
}

struct code_line stack_reader_find_own(struct stack_reader reader)
{
    for (struct code_line line; stack_reader_next(&reader, &line);)
        if (line_is_programs_own(reader.search, line))
            return line;
    return (struct code_line){0};
}

bool stack_reader_passes(struct stack_reader reader, const char *const *globs)
{
    for (struct code_line line; stack_reader_next(&reader, &line) && !line_is_programs_own(reader.search, line);)
        if (text_matches_any(globs, line.frame->method))
            return true;
    return false;
}
