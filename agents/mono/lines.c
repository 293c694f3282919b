#include "mono/lines.h"

#include "common/line_builder.h"

#include <mono/metadata/loader.h>
#include <mono/metadata/mono-debug.h>
#include <stdlib.h>
#include <string.h>

/* Mono searches a method's lines from the start for each offset, so a huge generated method would take seconds. */
enum { SOURCE_LOOKUP_LIMIT = 5000 };

/* This is MonoDebugLineNumberEntry, which the public headers point to but do not define. */
struct il_position {
    uint32_t il_offset, native_offset;
};

struct line_walk {
    const struct lines_subject *subject;
    MonoDebugMethodInfo *source;
    struct line_builder builder;
    char *file; /* This is the file of the builder's latest method. #line can change it within a method. */
};

void lines_prepare(void)
{
    if (!mono_debug_enabled())
        mono_debug_init(MONO_DEBUG_FORMAT_MONO);
}

static MonoDebugMethodJitInfo *find_in(const struct lines_subject *subject, MonoDomain *domain)
{
    MonoDebugMethodJitInfo *info = domain ? mono_debug_find_method(subject->method, domain) : NULL;
    if (!info || (uintptr_t)info->code_start == subject->address)
        return info;
    mono_debug_free_method_jit_info(info);
    return NULL;
}

static uint32_t add_frame(struct line_walk *walk, uint32_t il_offset)
{
    MonoDebugSourceLocation *location =
        walk->source ? mono_debug_method_lookup_location(walk->source, (int)il_offset) : NULL;
    const char *file = location && location->source_file ? location->source_file : "";
    if (!walk->file || strcmp(walk->file, file) != 0) {
        line_encoder_add_method(&walk->builder.encoder, walk->subject->name, walk->subject->signature, file);
        free(walk->file);
        walk->file = strdup(file);
    }
    uint32_t frame = line_encoder_add_frame(&walk->builder.encoder, 0, walk->builder.encoder.counts[LINE_METHODS] - 1,
                                            location ? location->row : 0, (int32_t)il_offset);
    if (location)
        mono_debug_free_source_location(location);
    return frame;
}

static int by_native_offset(const void *left, const void *right)
{
    const struct il_position *a = left, *b = right;
    if (a->native_offset != b->native_offset)
        return a->native_offset < b->native_offset ? -1 : 1;
    return (a->il_offset > b->il_offset) - (a->il_offset < b->il_offset);
}

void lines_add(const struct lines_subject *subject, struct scratch *body)
{
    MonoDebugMethodJitInfo *info = mono_debug_enabled() ? find_in(subject, mono_domain_get()) : NULL;
    if (!info && mono_debug_enabled() && mono_domain_get() != mono_get_root_domain())
        info = find_in(subject, mono_get_root_domain());
    if (!info)
        return;
    struct il_position *positions = (struct il_position *)info->line_numbers;
    uint32_t count = positions ? info->num_line_numbers : 0;
    if (count)
        qsort(positions, count, sizeof *positions, by_native_offset);
    struct line_walk walk = {.subject = subject};
    line_builder_start(&walk.builder);
    /* Wrappers and dynamic methods have no token, and no source. */
    if (count && count <= SOURCE_LOOKUP_LIMIT && mono_method_get_token(subject->method))
        walk.source = mono_debug_lookup_method(subject->method);
    for (uint32_t i = 0; i < count && positions[i].native_offset < subject->size; i++) {
        bool made_no_code = i + 1 < count && positions[i + 1].native_offset == positions[i].native_offset;
        if (!made_no_code)
            line_encoder_add_range(&walk.builder.encoder, positions[i].native_offset,
                                   add_frame(&walk, positions[i].il_offset));
    }
    line_builder_finish(&walk.builder, body);
    line_builder_free(&walk.builder);
    free(walk.file);
    mono_debug_free_method_jit_info(info);
}
