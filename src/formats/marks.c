#include "formats/marks.h"

#include "base/text.h"

#include <errno.h>

#define SPACES " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool parse_number(const char *word, uint64_t *number)
{
    if (!word || word[strspn(word, "0123456789")])
        return false;
    errno = 0;
    *number = strtoull(word, NULL, 10);
    return !errno;
}

static bool parse_mark(char *line, struct mark_record *mark)
{
    char *rest, *words[5];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = strtok_r(i ? NULL : line, SPACES, &rest);
    *mark = (struct mark_record){.name = words[1], .is_end = text_equal(words[0], "end")};
    return (mark->is_end || text_equal(words[0], "begin")) && parse_number(words[2], &mark->time) && !words[4] &&
           (!words[3] || (mark->is_end && parse_number(words[3], &mark->operations)));
}

static void end_line(struct mark_parser *parser, mark_visitor *visit, void *context)
{
    char *line = buffer_text(&parser->line);
    bool is_text = !parser->is_overlong && strlen(line) == parser->line.size;
    line += text_starts_with(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    bool is_blank = is_text && !line[strspn(line, SPACES)];
    struct mark_record mark;
    parser->line_number++;
    if (is_text && parse_mark(line, &mark))
        visit(context, &mark);
    else if (!is_blank && !parser->bad_lines++)
        parser->first_bad_line = parser->line_number;
    parser->line.size = 0;
    parser->is_overlong = false;
}

void mark_parser_feed(struct mark_parser *parser, struct bytes input, mark_visitor *visit, void *context)
{
    for (size_t at = 0; at < input.size; at++) {
        uint8_t byte = input.data[at];
        if (byte == '\r' || (byte == '\n' && !parser->is_after_return))
            end_line(parser, visit, context);
        else if (byte != '\n' && parser->line.size < MARK_LINE_LIMIT)
            buffer_add_byte(&parser->line, byte);
        else if (byte != '\n')
            parser->is_overlong = true;
        parser->is_after_return = byte == '\r';
    }
}

void mark_parser_finish(struct mark_parser *parser, mark_visitor *visit, void *context)
{
    if (parser->line.size || parser->is_overlong)
        end_line(parser, visit, context);
}

void mark_parser_free(struct mark_parser *parser)
{
    buffer_free(&parser->line);
}
