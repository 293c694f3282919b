/* However the file is cut into reads, it gives the same marks. */
#include "fuzz.h"

#include "formats/marks.h"

static void encode(void *out, const struct mark_record *mark)
{
    record_encode(out, &(struct record){.type = RECORD_MARK, .mark = *mark});
}

static void parse(struct bytes input, size_t piece, struct buffer *out)
{
    AUTO(mark_parser_free) struct mark_parser parser = {0};
    for (size_t at = 0; at < input.size; at += piece)
        mark_parser_feed(&parser, (struct bytes){.data = input.data + at, .size = MIN(piece, input.size - at)}, encode,
                         out);
    mark_parser_finish(&parser, encode, out);
    buffer_add_varint(out, parser.bad_lines);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    require_same_in_pieces(parse, data, size);
    return 0;
}
