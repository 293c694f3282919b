#include "common/line_builder.h"

uint32_t line_builder_add_method(struct line_builder *builder, const char *name, const char *signature,
                                 const char *file)
{
    scratch_add_string(&builder->methods, name);
    scratch_add_string(&builder->methods, signature);
    scratch_add_string(&builder->methods, file);
    return builder->method_count++;
}

uint32_t line_builder_add_frame(struct line_builder *builder, uint32_t caller, uint32_t method, uint32_t line,
                                int32_t bci)
{
    uint32_t frame = ++builder->frame_count;
    scratch_add_varint(&builder->frames, caller ? frame - caller : 0);
    scratch_add_varint(&builder->frames, method);
    scratch_add_varint(&builder->frames, line);
    scratch_add_varint(&builder->frames, bci < 0 ? 0 : (uint64_t)bci + 1);
    return frame;
}

void line_builder_add_range(struct line_builder *builder, uint32_t offset, uint32_t frame)
{
    if (frame == builder->last_frame)
        return;
    scratch_add_varint(&builder->ranges, offset - builder->last_offset);
    uint64_t forward = frame > builder->last_frame ? 2 * (uint64_t)(frame - builder->last_frame) : 0;
    scratch_add_varint(&builder->ranges, forward ? forward : 2 * (uint64_t)(builder->last_frame - frame) - 1);
    builder->range_count++;
    builder->last_offset = offset;
    builder->last_frame = frame;
}

void line_builder_add_bytecode(struct line_builder *builder, struct scratch *strings)
{
    scratch_add_varint(&builder->bytecodes, builder->frame_count - 1 - builder->last_described);
    scratch_add_scratch(&builder->bytecodes, strings);
    scratch_free(strings);
    builder->last_described = builder->frame_count - 1;
    builder->bytecode_count++;
}

void line_builder_add_fault(struct line_builder *builder, uint32_t offset, uint32_t handler)
{
    scratch_add_varint(&builder->faults, offset);
    scratch_add_varint(&builder->faults, handler);
    builder->fault_count++;
}

void line_builder_finish(struct line_builder *builder, struct scratch *out)
{
    struct scratch *parts[] = {&builder->methods, &builder->frames, &builder->ranges, &builder->bytecodes,
                               &builder->faults};
    const uint32_t counts[] = {builder->method_count, builder->frame_count, builder->range_count,
                               builder->bytecode_count, builder->fault_count};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        if (builder->range_count) {
            scratch_add_varint(out, counts[i]);
            scratch_add_scratch(out, parts[i]);
        }
        scratch_free(parts[i]);
    }
}
