#include "analyze/code/time_kinds.h"

#include "base/text.h"
#include "profile/model/library_role.h"

static enum time_kind kind_of_instruction(const struct code_analysis *analysis, uint32_t index)
{
    const struct instruction_facts *own = &analysis->facts[index];
    for (const struct note *note = own->notes; note; note = note->next) {
        /* An implicit null check or a folded reload costs nothing, since its instruction has work of its own. */
        bool costs_nothing = note->kind == NOTE_NULL_CHECK
                                 ? own->fault_handler != NO_INDEX
                                 : note->kind == NOTE_SPILL && analysis->operations[index].verb != VERB_COPY &&
                                       analysis->operations[index].verb != VERB_STORE;
        if (note_kinds[note->kind].time != TIME_WORK && !costs_nothing)
            return note_kinds[note->kind].time;
        /* A check that is folded into a load waits for that load. */
        if (note->kind == NOTE_ARRAY_LENGTH || note->kind == NOTE_ARRAY_ELEMENT || note->kind == NOTE_FIELD)
            return TIME_WORK;
    }
    return own->is_frame ? TIME_CALLS : TIME_WORK;
}

void time_kinds_assign(struct code_analysis *analysis)
{
    for (uint32_t i = 0; i < analysis->count; i++)
        analysis->facts[i].time_kind =
            (uint8_t)(analysis->semantics ? kind_of_instruction(analysis, i) : TIME_UNEXAMINED);
}

enum time_kind time_kind_of_code(const struct code *code)
{
    static const struct {
        const char *glob;
        enum time_kind kind;
    } runtime_parts[] = {
        {.glob = "*table stub*", .kind = TIME_CALLS},
        {.glob = "*table chunks*", .kind = TIME_CALLS},
        {.glob = "InlineCacheBuffer*", .kind = TIME_CALLS},
        {.glob = "*arraycopy", .kind = TIME_WORK},
        {.glob = "*_fill", .kind = TIME_WORK},
        {.glob = "*BarrierSetRuntime::*", .kind = TIME_GC_BARRIERS},
        {.glob = "*g1_p*_barrier*", .kind = TIME_GC_BARRIERS},
        {.glob = "*subtype_check*", .kind = TIME_CHECKS},
        {.glob = "*secondary_supers*", .kind = TIME_CHECKS},
        {.glob = "*new_instance*", .kind = TIME_ALLOCATION},
        {.glob = "*new_*array*", .kind = TIME_ALLOCATION},
        {.glob = "*complete_monitor_*", .kind = TIME_LOCKS},
        {.glob = "ObjectMonitor::*", .kind = TIME_LOCKS},
        {.glob = "ObjectSynchronizer::*", .kind = TIME_LOCKS},
    };

    if (code->kind == KIND_KERNEL)
        return TIME_KERNEL;
    bool is_runtime = code->kind == KIND_RUNTIME && !(code->flags & CODE_NATIVE_WRAPPER);
    is_runtime |= library_role_of(code) == LIBRARY_RUNTIME;
    for (size_t i = 0; is_runtime && code->producer != PRODUCER_INTERPRETER && i < COUNT_OF(runtime_parts); i++)
        if (text_matches(runtime_parts[i].glob, code->name))
            return runtime_parts[i].kind;
    if (code->flags & CODE_NATIVE_WRAPPER)
        return TIME_CALLS;
    return is_runtime ? TIME_RUNTIME : TIME_WORK;
}

enum time_kind time_kind_at(enum time_kind of_code, const struct code_analysis *analysis, size_t instruction)
{
    if (of_code != TIME_WORK)
        return of_code;
    return analysis ? analysis->facts[instruction].time_kind : TIME_UNEXAMINED;
}
