#include "capture/generated/hotspot_frames.h"

#include "base/text.h"

static enum layout_kind kind_of(const struct code_record *code)
{
    /* The first glob that matches decides. */
    static const struct {
        const char *glob;
        enum code_producer producer;
        enum layout_kind kind;
    } kinds[] = {
        {.glob = "*method entry point*", .producer = PRODUCER_INTERPRETER, .kind = LAYOUT_INTERPRETER_ENTRY},
        {.glob = "*entry points", .producer = PRODUCER_INTERPRETER, .kind = LAYOUT_INTERPRETER_RETURN},
        {.glob = "exception handling", .producer = PRODUCER_INTERPRETER, .kind = LAYOUT_INTERPRETER_RETURN},
        {.glob = "Interpreter", .producer = PRODUCER_INTERPRETER, .kind = LAYOUT_INTERPRETER_RETURN},
        {.glob = "*return*", .producer = PRODUCER_INTERPRETER, .kind = LAYOUT_INTERPRETER_EXIT},
        {.glob = "*", .producer = PRODUCER_INTERPRETER, .kind = LAYOUT_INTERPRETER},
        {.glob = "call_stub*", .producer = PRODUCER_STUB, .kind = LAYOUT_CALL_STUB},
        {.glob = "*I2C/C2I*", .producer = PRODUCER_STUB, .kind = LAYOUT_ADAPTER},
        {.glob = "Cont thaw return barrier", .producer = PRODUCER_STUB, .kind = LAYOUT_RETURN_BARRIER},
        {.glob = "cont_returnBarrier", .producer = PRODUCER_STUB, .kind = LAYOUT_RETURN_BARRIER},
    };
    enum code_producer producer = code_producer_named(code->producer_name);
    if (code->flags & CODE_HAS_TIER)
        return LAYOUT_JAVA_METHOD;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].producer == producer && text_matches(kinds[i].glob, code->name))
            return kinds[i].kind;
    return LAYOUT_JAVA_STUB;
}

struct frame_layout hotspot_layout_of(const struct code_load *load)
{
    const struct code_record *code = &load->code;
    if (!load->frame.is_hotspots)
        return (struct frame_layout){.kind = LAYOUT_GENERATED};
    struct frame_layout layout = {.kind = kind_of(code),
                                  .start = code->address,
                                  .end = code->address + code->size,
                                  .frame_size = load->frame.size};
    if (layout.kind != LAYOUT_JAVA_METHOD) {
        layout.rebuilds_frames = strstr(code->name, "rethrow") || strstr(code->name, "ExceptionBlob") ||
                                 strstr(code->name, "DeoptimizationBlob") || strstr(code->name, "UncommonTrapBlob");
        layout.counts_ahead = layout.kind == LAYOUT_INTERPRETER && text_equal(code->name, "monitorenter");
        layout.interrupts_caller = text_equal(code->name, "SafepointBlob") || strstr(code->name, "polling_page");
        return layout;
    }
    layout.complete_at = code->address + load->frame.complete_offset;
    layout.stubs_at = code->stub_offset && code->tier ? code->address + code->stub_offset : 0;
    layout.original_address_offset = load->frame.original_address_offset;
    return layout;
}

bool hotspot_code_mounts_threads(const struct code_load *load)
{
    return text_equal(load->code.name, "jdk.internal.vm.Continuation::enterSpecial");
}

bool hotspot_code_enters_monitor(const struct code_record *code)
{
    return !(code->flags & CODE_HAS_TIER) &&
           (strstr(code->name, "monitorenter") || strstr(code->name, "monitor_locking") ||
            strstr(code->name, "zerolocals_synchronized"));
}
