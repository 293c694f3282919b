/*
 * Walks through a jitdump, whether it is complete or still growing. The reader asks for as many bytes as each record
 * needs, and finds its way back to the next load after damage.
 */
#pragma once

#include "formats/jitdump.h"

/* Where a reader gets its bytes. */
struct jitdump_input {
    /*
     * Returns the file's bytes from `offset` on: at least `size` of them, unless the file ends first. They must stay
     * valid until the next call. An offset lies within or at the end of the bytes that were returned last.
     */
    struct bytes (*bytes_at)(void *context, uint64_t offset, size_t size);
    /* Returns true if a record with this time is to be left for later. This may be NULL. */
    bool (*must_wait)(void *context, uint64_t time);
    void *context;
};

/* A zeroed reader is at the start of a file. */
struct jitdump_reader {
    struct jitdump dump;
    uint64_t offset;       /* Reading goes on here. */
    uint64_t entry_offset; /* The entry, the damage or the unfinished record that was returned last starts here. */
    bool has_damage, is_in_damage;
};

/*
 * Reads on by one step, and returns one of these:
 * - JITDUMP_PARSED with an entry, which is valid until the next call. Skipped damage is an entry of JITDUMP_OTHER.
 * - JITDUMP_CORRUPT for the file's first damage only, with `dump.problem` set. Reading can go on, but a file whose
 *   header is damaged gives nothing more.
 * - JITDUMP_INCOMPLETE if the file ends inside a record, or JITDUMP_END if there is nothing else to read now. After
 *   either, a later call goes on from the same offset.
 */
enum jitdump_status jitdump_reader_next(struct jitdump_reader *reader, const struct jitdump_input *input,
                                        struct jitdump_entry *entry);

void jitdump_reader_free(struct jitdump_reader *reader);
