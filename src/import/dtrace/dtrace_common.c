#include "import/dtrace/dtrace_common.h"

#include "base/text.h"
#include "capture/symbols/demangle.h"
#include "formats/dtrace_message.h"

#define KERNEL_START (UINT64_C(0xff) << 56)

enum { RUST_HASH_LENGTH = 16 };

struct error *dtrace_import_event(struct import *import, uint64_t rate, uint16_t *event)
{
    struct event_record record = {
        .name = rate ? "cpu-clock" : "samples", .flags = rate ? EVENT_IS_TIME : 0, .frequency = rate};
    return import_event(import, record, event) ? NULL : error_new("the files have too many events; import fewer");
}

bool dtrace_import_message(struct import *import, const struct input *input, const char *line, uint16_t event)
{
    if (!text_starts_with(line, "dtrace: "))
        return false;
    struct dtrace_message message = dtrace_message_parse(line);
    if (message.kind == DTRACE_SAYS_ABORT)
        import_diagnose(import, DIAGNOSTIC_TRUNCATED,
                        "%s says \"%.200s\", so its samples end early. Record at a lower rate.", input->name, line);
    else if (message.kind == DTRACE_SAYS_DROPS || message.kind == DTRACE_SAYS_OTHER_DROPS ||
             message.kind == DTRACE_SAYS_FAULTS)
        writer_add(
            import->writer,
            &(struct record){
                .type = RECORD_LOSS,
                .loss = {.time = import->last_time, .event = event, .kind = LOSS_SAMPLES, .count = message.count}});
    return true;
}

static bool is_kernel_module(const char *module)
{
    /* These are the kernels of illumos, Linux, macOS and FreeBSD. */
    static const char *const names[] = {"unix",   "genunix", "vmlinux",    "mach_kernel",
                                        "kernel", "*.ko",    "kernel.de*", "kernel.release*"};
    for (size_t i = 0; module && i < COUNT_OF(names); i++)
        if (text_matches(names[i], module))
            return true;
    return false;
}

/* Apple's dtrace takes a Rust symbol for C++, and leaves its escapes and hash. Mangled again, it reads as Rust. */
static char *mangle_rust(const char *name)
{
    size_t length = strcspn(name, " ");
    const char *end = name + length, *hash = end - MIN(length, RUST_HASH_LENGTH);
    if (length <= strlen("::h") + RUST_HASH_LENGTH || !text_starts_with(hash - strlen("::h"), "::h") ||
        strspn(hash, "0123456789abcdef") != RUST_HASH_LENGTH)
        return NULL;
    struct buffer mangled = {0};
    buffer_print(&mangled, "_ZN");
    for (const char *part = name, *next; part < end; part = next + (next < end ? strlen("::") : 0)) {
        next = strstr(part, "::");
        next = next && next < end ? next : end;
        buffer_printf(&mangled, "%d%.*s", (int)(next - part), (int)(next - part), part);
    }
    buffer_print(&mangled, "E");
    return buffer_text(&mangled);
}

static const char *name_of(struct arena *arena, const struct dtrace_symbol *symbol, bool is_kernel)
{
    if (!symbol->name) {
        AUTO_FREE char *module = is_kernel && symbol->module ? string_format("[%s]", symbol->module) : NULL;
        return arena_intern(arena, module);
    }
    AUTO_FREE char *mangled = mangle_rust(symbol->name);
    const char *readable = mangled ? demangle(arena, mangled).name : NULL;
    return readable && !text_equal(readable, mangled) ? readable : arena_intern(arena, symbol->name);
}

struct named_frame dtrace_import_frame(struct import *import, const struct dtrace_symbol *symbol)
{
    bool is_kernel = is_kernel_module(symbol->module) || symbol->address >= KERNEL_START;
    /* dtrace leaves out an offset of 0. */
    return (struct named_frame){.address = symbol->address,
                                .module = arena_intern(&import->arena, symbol->module),
                                .symbol = name_of(&import->arena, symbol, is_kernel),
                                .offset = symbol->offset,
                                .has_offset = symbol->name,
                                .is_kernel = is_kernel};
}
