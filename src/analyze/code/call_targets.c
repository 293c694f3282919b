#include "analyze/code/call_targets.h"

#include "base/text.h"
#include "recording/references.h"

static uint64_t indirect_target(const struct isa *isa, const struct code *code, const disassembly *instructions,
                                size_t index)
{
    const struct decoded_instruction *own = &instructions->items[index], *first = own;
    while (first > instructions->items && (size_t)(own - first) < isa->lookback && !first->is_jump_target &&
           first[-1].instruction.flow == FLOW_NEXT)
        first--;
    return isa->indirect_target(
        (struct bytes){.data = code->bytes.data + first->offset, .size = own->offset - first->offset},
        (struct bytes){.data = code->bytes.data + own->offset, .size = own->instruction.length},
        own->instruction.address);
}

const char *call_target_name(const struct isa *isa, const struct decoded_code *decoded, size_t index)
{
    const struct code *code = decoded->code;
    const disassembly *instructions = &decoded->instructions;
    const struct instruction *instruction = &instructions->items[index].instruction;
    if (instruction->flow != FLOW_CALL && instruction->flow != FLOW_JUMP && instruction->flow != FLOW_BRANCH)
        return NULL;
    const char *listed = remarks_find(&decoded->remarks, instructions->items[index].offset, REMARK_TARGET);
    if (listed || (!instruction->has_target && !code->bytes.size))
        return listed;
    uint64_t target = instruction->has_target ? instruction->target : indirect_target(isa, code, instructions, index);
    if (target - code->address >= code->size) {
        const char *name = references_find(code->references, target);
        return name && *name != VARIABLE_MARK ? name : NULL;
    }
    bool is_recursive =
        instruction->flow == FLOW_CALL && instruction->has_target && target - code->address <= code->entry_offset;
    return is_recursive ? code->name : NULL;
}

static bool never_returns(const struct code *code, const char *name)
{
    static const char *const hotspot_globs[] = {
        "*UncommonTrap*", "*throw_*", "*predicate_failed_trap*", "os::breakpoint", "MacroAssembler::debug64", NULL};
    static const char *const native_globs[] = {"abort",
                                               "exit",
                                               "_exit",
                                               "__stack_chk_fail",
                                               "__assert_fail",
                                               "__chk_fail",
                                               "__fortify_fail",
                                               "__cxa_throw",
                                               "__cxa_rethrow",
                                               "_Unwind_Resume",
                                               "std::terminate",
                                               "std::__throw_*",
                                               "core::panicking::*",
                                               "core::slice::index::slice_*_fail*",
                                               "runtime.panic*",
                                               "runtime.gopanic",
                                               NULL};
    bool is_hotspots = code_is_hotspots(code);
    if (is_hotspots && strstr(name, "::") && strstr(name, "throw_"))
        return false;
    const char *version = strchr(name, '@');
    AUTO_FREE char *plain = version ? string_format("%.*s", (int)(version - name), name) : NULL;
    return text_matches_any(is_hotspots ? hotspot_globs : native_globs, plain ? plain : name);
}

void find_calls_that_never_return(const struct isa *isa, struct decoded_code *decoded)
{
    disassembly *instructions = &decoded->instructions;
    for (size_t i = 0; i < instructions->count; i++) {
        const char *name =
            instructions->items[i].instruction.flow == FLOW_CALL ? call_target_name(isa, decoded, i) : NULL;
        instructions->items[i].never_returns = name && never_returns(decoded->code, name);
    }
}
