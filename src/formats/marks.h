/* Parses the lines that a program appends to $HOTASM_MARKS: "begin NAME NS" and "end NAME NS [OPS]". */
#pragma once

#include "recording/record.h"

enum { MARK_LINE_LIMIT = 4096 };

/* A zeroed struct is the start of a file. */
struct mark_parser {
    struct buffer line;
    bool is_overlong, is_after_return;
    uint64_t line_number, bad_lines, first_bad_line;
};

/* The mark is valid during the call. */
typedef void mark_visitor(void *context, const struct mark_record *mark);

/* Takes the file's bytes in pieces of any size. Lines end in LF, CRLF or CR. */
void mark_parser_feed(struct mark_parser *parser, struct bytes input, mark_visitor *visit, void *context);

/* Takes a last line that has no newline. */
void mark_parser_finish(struct mark_parser *parser, mark_visitor *visit, void *context);

void mark_parser_free(struct mark_parser *parser);
