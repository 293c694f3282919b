/* Gives a line encoder buffers whose lack of memory fails the record, and not the program. */
#pragma once

#include "common/scratch.h"
#include "recording/line_table_layout.h"

/* All zeros is a builder with no buffers yet. One builder can make many tables, and then reuses them. */
struct line_builder {
    struct line_encoder encoder;
    struct scratch lists[LINE_LIST_COUNT];
};

/* Starts an empty table, to which the caller adds through `encoder`. The builder must not move afterwards. */
void line_builder_start(struct line_builder *builder);

/* Appends the table to `out`, unless it has no ranges. */
void line_builder_finish(struct line_builder *builder, struct scratch *out);

void line_builder_free(struct line_builder *builder);
