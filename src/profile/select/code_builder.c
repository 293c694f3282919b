#include "profile/select/code_builder.h"

#include "base/file.h"
#include "base/text.h"
#include "recording/remarks.h"

#include <inttypes.h>

#define NOT_IN_RECORDING "the part of the recording that held it is missing"

enum { PAGE = 4096 };

static struct code *add_code(struct profile *profile, struct code *model)
{
    model->number = profile->codes.count;
    vector_push(&profile->codes, arena_copy(&profile->arena, model, sizeof *model));
    return *vector_last(&profile->codes);
}

static struct code *add_shared(struct code_builder *builder, struct code *model, uint64_t identity)
{
    struct code *code = map_get_pointer(&builder->shared_codes, identity, model->address);
    if (!code) {
        model->identity = identity;
        code = add_code(builder->profile, model);
        map_set_pointer(&builder->shared_codes, identity, model->address, code);
    }
    return code;
}

static const char *origin_of_file(struct arena *arena, const char *path)
{
    const char *name = path ? arena_intern(arena, path_base(path)) : NULL;
    return name ? name : arena_intern(arena, "unknown");
}

static struct code *add_stored(struct code_builder *builder, const struct stored_code *stored)
{
    struct profile *profile = builder->profile;
    struct arena *arena = &profile->store->arena;
    const struct loaded_recording *recording = builder->recording;
    const struct code_record *record = &stored->record;
    enum code_producer producer = record->producer_name ? code_producer_named(record->producer_name) : PRODUCER_JIT;
    struct code model = {
        .name = record->name ? record->name : arena_intern(arena, "[unnamed]"),
        .signature = record->signature,
        .origin = record->producer_name ? record->producer_name : arena_intern(arena, code_producer_name(producer)),
        .producer = producer,
        .kind = producer == PRODUCER_INTERPRETER || producer == PRODUCER_STUB ? KIND_RUNTIME : KIND_JIT,
        .address = record->address,
        .size = record->size,
        .flags = record->flags,
        .tier = record->tier,
        .compile_id = record->compile_id,
        .osr_bci = record->osr_bci,
        .entry_offset = record->entry_offset,
        .stub_offset = record->stub_offset,
        .bytecode_size = record->flags & CODE_BYTECODES ? record->size : record->bytecode_size,
        .kept_calls = stored->kept_calls,
        .bytes = stored->bytes.bytes,
        .references = stored->bytes.references,
        .lines = stored->lines,
        .remarks = stored->remarks,
        .why_no_lines = stored->why_no_lines,
    };
    if (model.flags & CODE_BYTECODES)
        model.missing = "the interpreter ran it, so it has no machine code of its own";
    else if (!model.bytes.size && !remarks_have_instructions(model.remarks))
        model.missing = stored->bytes.missing ? stored->bytes.missing : NOT_IN_RECORDING;
    else if (model.bytes.size && !profile->isa)
        model.missing = "this hotasm has no decoder for the recording's architecture";
    if (!record->module) {
        model.identity = (uint64_t)profile->recording_count << 32 | stored->index;
        model.pid = (uint32_t)record->pid;
        model.runtime = map_get_pointer(&recording->runtimes_by_pid, record->pid, 0);
        struct code *code = add_code(profile, &model);
        if (code->flags & CODE_HAS_TIER)
            jit_compilations_add(&profile->jit, code);
        return code;
    }
    const struct stored_module *module = loaded_recording_module(recording, record->module);
    /* An import places generated code in a module too, where it has a name and no address to trust. */
    if (!record->producer_name) {
        model.origin = origin_of_file(arena, module ? module->record.path : NULL);
        model.path = module ? module->record.path : NULL;
        model.producer = PRODUCER_NONE;
        model.kind = record->module == MODULE_KERNEL ? KIND_KERNEL : KIND_NATIVE;
    }
    const uint64_t identity[] = {(uintptr_t)model.name,
                                 (uintptr_t)model.origin,
                                 model.producer,
                                 model.size,
                                 hash_bytes(model.bytes.data, model.bytes.size),
                                 module ? hash_bytes(module->record.build_id.data, module->record.build_id.size) : 0};
    struct code *code = add_shared(builder, &model, hash_bytes(identity, sizeof identity));
    if (!code->lines.size)
        code->lines = model.lines;
    return code;
}

struct code *code_for_stored(struct code_builder *builder, const struct stored_code *stored)
{
    if (!builder->made[stored->index])
        builder->made[stored->index] = add_stored(builder, stored);
    return builder->made[stored->index];
}

static struct code *code_for_gap(struct code_builder *builder, const struct address_owner *owner, uint32_t pid)
{
    static const char *const reasons[GAP_COUNT] = {
        [GAP_NOT_STORED] = NOT_IN_RECORDING,
        [GAP_KERNEL_UNNAMED] = "the kernel lists no symbol at this address",
        [GAP_UNDESCRIBED] = "it was generated at run time, by something that did not describe it",
        [GAP_UNMAPPED] = "the recording has no mapping at this address",
        [GAP_GUEST] = "it ran in a hypervisor or a guest",
        [GAP_NO_STACK] = "no stack was taken of these waits",
    };
    struct arena *arena = &builder->profile->store->arena;
    const char *problem = owner->module ? owner->module->record.problem : NULL;
    struct code model = {.name = arena_intern(arena, owner->gap == GAP_NO_STACK ? "[no stack]" : "[unknown]"),
                         .origin = arena_intern(arena, "unknown"),
                         .kind = KIND_UNKNOWN,
                         .gap = owner->gap,
                         .address = owner->offset / PAGE * PAGE,
                         .size = PAGE,
                         .missing = problem ? problem : reasons[owner->gap]};
    if (owner->gap == GAP_NOT_STORED) {
        model.kind = KIND_NATIVE;
        model.origin = origin_of_file(arena, owner->module ? owner->module->record.path : owner->path);
        AUTO_FREE char *name = string_format("%s+0x%" PRIx64, model.origin, model.address);
        model.name = arena_intern(arena, name);
    } else if (owner->gap == GAP_KERNEL_HIDDEN || owner->gap == GAP_KERNEL_UNNAMED) {
        model.kind = KIND_KERNEL;
        model.origin = arena_intern(arena, "kernel");
    }
    const uint64_t identity[] = {(uintptr_t)model.origin, (uintptr_t)model.missing,
                                 model.kind == KIND_UNKNOWN && owner->gap != GAP_NO_STACK ? pid : 0};
    return add_shared(builder, &model, hash_bytes(identity, sizeof identity));
}

struct code_offset code_for_owner(struct code_builder *builder, const struct address_owner *owner, uint32_t pid)
{
    if (owner->code)
        return (struct code_offset){.code = code_for_stored(builder, owner->code), .offset = (uint32_t)owner->offset};
    return (struct code_offset){.code = code_for_gap(builder, owner, pid), .offset = owner->offset % PAGE};
}

void code_builder_start_recording(struct code_builder *builder, const struct loaded_recording *recording)
{
    free(builder->made);
    builder->made = memory_zeroed(recording->codes.count, sizeof *builder->made);
    builder->recording = recording;
}

void code_builder_free(struct code_builder *builder)
{
    free(builder->made);
    map_free(&builder->shared_codes);
}
