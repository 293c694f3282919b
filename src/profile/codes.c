#include "profile/codes.h"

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

static struct code *add_shared(struct profile *profile, struct code *model, uint64_t identity)
{
    struct code *code = map_get_pointer(&profile->shared_code, identity, model->address);
    if (!code) {
        code = add_code(profile, model);
        map_set_pointer(&profile->shared_code, identity, model->address, code);
    }
    return code;
}

static const char *source_of_file(struct profile *profile, const char *path)
{
    const char *source = path ? arena_intern(&profile->arena, path_base(path)) : NULL;
    return source ? source : arena_intern(&profile->arena, "unknown");
}

struct code *code_for_stored(struct profile *profile, const struct contents *contents, struct stored_code *stored)
{
    if (stored->code)
        return stored->code;
    const struct code_record *record = &stored->record;
    struct code model = {
        .name = record->name ? record->name : arena_intern(&profile->arena, "[unnamed]"),
        .signature = record->signature,
        .source = record->source ? record->source : arena_intern(&profile->arena, "jit"),
        .kind =
            text_equal(record->source, "interpreter") || text_equal(record->source, "stub") ? KIND_RUNTIME : KIND_JIT,
        .address = record->address,
        .size = record->size,
        .flags = record->flags,
        .tier = record->tier,
        .compile_id = record->compile_id,
        .osr_bci = record->osr_bci,
        .entry_offset = record->entry_offset,
        .stub_offset = record->stub_offset,
        .bytes = stored->bytes.bytes,
        .references = stored->bytes.references,
        .lines = stored->lines,
        .remarks = stored->remarks,
    };
    if (!model.bytes.size && !remarks_have_instructions(model.remarks))
        model.missing = stored->bytes.missing ? stored->bytes.missing : NOT_IN_RECORDING;
    else if (model.bytes.size && !profile->isa)
        model.missing = "this hotasm has no decoder for the recording's architecture";
    if (!record->module) {
        model.pid = (uint32_t)record->pid;
        model.runtime = map_get_pointer(&contents->runtimes_by_pid, record->pid, 0);
        return stored->code = add_code(profile, &model);
    }
    const struct stored_module *module = contents_module(contents, record->module);
    /* An import places generated code in a module too, where it has a name and no address to trust. */
    if (!record->source) {
        model.source = source_of_file(profile, module ? module->record.path : NULL);
        model.kind = record->module == MODULE_KERNEL ? KIND_KERNEL : KIND_NATIVE;
    }
    const uint64_t identity[] = {(uintptr_t)model.name, (uintptr_t)model.source, model.size,
                                 hash_bytes(model.bytes.data, model.bytes.size),
                                 module ? hash_bytes(module->record.build_id.data, module->record.build_id.size) : 0};
    stored->code = add_shared(profile, &model, hash_bytes(identity, sizeof identity));
    if (!stored->code->lines.size)
        stored->code->lines = model.lines;
    return stored->code;
}

static struct code *code_for_gap(struct profile *profile, const struct place *place, uint32_t pid)
{
    static const char *const reasons[GAP_COUNT] = {
        [GAP_NOT_STORED] = NOT_IN_RECORDING,
        [GAP_KERNEL_UNNAMED] = "the kernel lists no symbol at this address",
        [GAP_UNDESCRIBED] = "it was generated at run time, by something that did not describe it",
        [GAP_UNMAPPED] = "the recording has no mapping at this address",
        [GAP_GUEST] = "it ran in a hypervisor or a guest",
    };
    struct arena *arena = &profile->arena;
    const char *problem = place->module ? place->module->record.problem : NULL;
    struct code model = {.name = arena_intern(arena, "[unknown]"),
                         .source = arena_intern(arena, "unknown"),
                         .kind = KIND_UNKNOWN,
                         .gap = place->gap,
                         .address = place->offset / PAGE * PAGE,
                         .size = PAGE,
                         .missing = problem ? problem : reasons[place->gap]};
    if (place->gap == GAP_NOT_STORED) {
        model.kind = KIND_NATIVE;
        model.source = source_of_file(profile, place->module ? place->module->record.path : place->path);
        AUTO_FREE char *name = string_format("%s+0x%" PRIx64, model.source, model.address);
        model.name = arena_intern(arena, name);
    } else if (place->gap == GAP_KERNEL_HIDDEN || place->gap == GAP_KERNEL_UNNAMED) {
        model.kind = KIND_KERNEL;
        model.source = arena_intern(arena, "kernel");
    }
    const uint64_t identity[] = {(uintptr_t)model.source, (uintptr_t)model.missing,
                                 model.kind == KIND_UNKNOWN ? pid : 0};
    return add_shared(profile, &model, hash_bytes(identity, sizeof identity));
}

struct code_offset code_for_place(struct profile *profile, const struct contents *contents, const struct place *place,
                                  uint32_t pid)
{
    return place->code ? (struct code_offset){code_for_stored(profile, contents, place->code), (uint32_t)place->offset}
                       : (struct code_offset){code_for_gap(profile, place, pid), place->offset % PAGE};
}
