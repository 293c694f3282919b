#include "profile/model/jit_decisions.h"

void jit_compilations_add(struct jit_decisions *decisions, struct code *code)
{
    code->namesake = jit_compilations_of(decisions, code->runtime, code->name);
    map_set_pointer(&decisions->compilations, (uintptr_t)code->runtime, hash_text(code->name), code);
    map_set_pointer(&decisions->entries, (uintptr_t)code->runtime, code->address + code->entry_offset, code);
}

const struct code *jit_compilations_of(const struct jit_decisions *decisions, const struct runtime *runtime,
                                       const char *name)
{
    return map_get_pointer(&decisions->compilations, (uintptr_t)runtime, hash_text(name));
}

const struct code *jit_compilation_at(const struct jit_decisions *decisions, const struct runtime *runtime,
                                      uint64_t entry)
{
    return map_get_pointer(&decisions->entries, (uintptr_t)runtime, entry);
}

void jit_decisions_free(struct jit_decisions *decisions)
{
    vector_free(&decisions->deoptimisations);
    vector_free(&decisions->refusals);
    map_free(&decisions->compilations);
    map_free(&decisions->entries);
}
