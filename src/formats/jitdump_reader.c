#include "formats/jitdump_reader.h"

enum { USUAL_RECORD_SIZE = 4 << 10 };

/*
 * A writer may leave zeros after its last record. The reader looks at least this far for data behind them, which would
 * make them damage. Looking further would read all of a large preallocated file each time that it is polled.
 */
enum { ZEROS_TO_SEARCH = 256 << 10 };

static enum jitdump_status skip_damage(struct jitdump_reader *reader, const struct jitdump_input *input)
{
    size_t skip;
    struct bytes rest = input->bytes_at(input->context, reader->offset, USUAL_RECORD_SIZE);
    reader->is_in_damage = !jitdump_find_load(&reader->dump, rest, &skip);
    reader->offset += skip;
    return reader->is_in_damage && !skip ? JITDUMP_END : JITDUMP_PARSED;
}

static enum jitdump_status parse_record(struct jitdump_reader *reader, const struct jitdump_input *input,
                                        struct jitdump_entry *entry)
{
    for (size_t wanted = USUAL_RECORD_SIZE;;) {
        struct bytes rest = input->bytes_at(input->context, reader->offset, wanted);
        if (input->must_wait && input->must_wait(input->context, jitdump_next_time(&reader->dump, rest)))
            return JITDUMP_END;
        enum jitdump_status status = jitdump_parse(&reader->dump, rest, entry);
        if (rest.size >= wanted && status == JITDUMP_INCOMPLETE)
            wanted = 2 * rest.size;
        else if (rest.size >= wanted && status == JITDUMP_END && rest.size < ZEROS_TO_SEARCH)
            wanted = ZEROS_TO_SEARCH;
        else
            return status;
    }
}

enum jitdump_status jitdump_reader_next(struct jitdump_reader *reader, const struct jitdump_input *input,
                                        struct jitdump_entry *entry)
{
    reader->entry_offset = reader->offset;
    if (reader->is_in_damage) {
        *entry = (struct jitdump_entry){.kind = JITDUMP_OTHER};
        return reader->dump.has_header ? skip_damage(reader, input) : JITDUMP_END;
    }
    enum jitdump_status status = parse_record(reader, input, entry);
    if (status == JITDUMP_PARSED)
        reader->offset += entry->size;
    if (status != JITDUMP_CORRUPT)
        return status;
    bool is_first_damage = !reader->has_damage;
    *entry = (struct jitdump_entry){.kind = JITDUMP_OTHER};
    reader->has_damage = reader->is_in_damage = true;
    reader->offset++;
    return is_first_damage ? JITDUMP_CORRUPT : JITDUMP_PARSED;
}

void jitdump_reader_free(struct jitdump_reader *reader)
{
    jitdump_free(&reader->dump);
}
