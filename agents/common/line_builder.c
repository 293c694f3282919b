#include "common/line_builder.h"

static void append_to_scratch(void *scratch, const void *bytes, size_t size)
{
    scratch_add(scratch, bytes, size);
}

void line_builder_start(struct line_builder *builder)
{
    builder->encoder = (struct line_encoder){.append = append_to_scratch};
    for (size_t i = 0; i < LINE_LIST_COUNT; i++)
        builder->encoder.buffers[i] = &builder->lists[i];
}

void line_builder_finish(struct line_builder *builder, struct scratch *out)
{
    for (size_t i = 0; i < LINE_LIST_COUNT; i++) {
        struct scratch *list = &builder->lists[i];
        if (builder->encoder.counts[LINE_RANGES]) {
            out->failed |= list->failed;
            line_encoder_join(&builder->encoder, out, i, list->data, list->size);
        }
        scratch_clear(list);
    }
}

void line_builder_free(struct line_builder *builder)
{
    for (size_t i = 0; i < LINE_LIST_COUNT; i++)
        scratch_free(&builder->lists[i]);
}
