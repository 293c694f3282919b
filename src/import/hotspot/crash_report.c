#include "import/hotspot/crash_report.h"

#include "base/text.h"

enum { DUMP_SIZE_LIMIT = 4096 };

/* Takes a line such as "0x7f..:   48 89 06". On AArch64, it has words of four bytes. */
static bool take_dump_line(struct crash_report *crash, const char *line)
{
    char *at;
    uint64_t address = strtoull(line + strspn(line, " =>"), &at, 16);
    crash->dump_start = crash->dump.size ? crash->dump_start : address;
    if (*at++ != ':' || address != crash->dump_start + crash->dump.size)
        return false;
    for (size_t digits; crash->dump.size < DUMP_SIZE_LIMIT;) {
        at += strspn(at, " ");
        if ((digits = strspn(at, "0123456789abcdef")) != 2 && digits != 8)
            break;
        uint32_t value = (uint32_t)strtoul(at, &at, 16);
        buffer_add(&crash->dump, &value, digits / 2);
    }
    return true;
}

bool crash_report_take_line(struct crash_report *crash, const char *line)
{
    if (crash->is_in_dump && (crash->is_in_dump = take_dump_line(crash, line)))
        return true;
    const char *pc = *line == '#' && !crash->signal ? strstr(line, " at pc=") : NULL;
    if (pc) {
        const char *name = line + strspn(line, "# "), *pid = strstr(pc, "pid=");
        crash->signal = string_format("%.*s", (int)strcspn(name, " "), name);
        crash->pc = strtoull(pc + strlen(" at pc="), NULL, 16);
        crash->pid = pid ? strtoull(pid + strlen("pid="), NULL, 10) : 0;
    } else if (crash->awaits_frame && !crash->frame) {
        crash->frame = string_copy(line + strspn(line, "# "));
    }
    crash->awaits_frame = text_equal(line, "# Problematic frame:");
    crash->is_in_dump = crash->pc && !crash->dump.size && text_starts_with(line, "Instructions: (pc=");
    return pc;
}

void crash_report_mark(struct crash_report *crash, struct hotspot_listing *listing)
{
    AUTO_FREE char *text = crash->pc ? string_format("the JVM crashed here, with %s", crash->signal) : NULL;
    crash->is_marked |= text && hotspot_listing_mark(listing, crash->pc, text);
}

static enum code_producer compiler_of(const char *frame)
{
    if (strcasestr(frame, " c2 "))
        return PRODUCER_C2;
    return strcasestr(frame, " c1 ") ? PRODUCER_C1 : PRODUCER_JIT;
}

/*
 * Parses "J 17 C1 Foo.bar(J)J (12 bytes) @ 0xPC [0xSTART+0xOFFSET]", "j  Foo.bar()V+3", "v  ~StubRoutines::name",
 * or "C  [libc.so.6+0x1a2]  strlen+0x1d", which may lack its symbol.
 */
static struct code_record describe_frame(struct arena *arena, char *frame, uint64_t *offset)
{
    char kind = *frame, *plus = strrchr(frame, '+'), *open = strchr(frame, '('),
         *name = frame + strspn(frame, "JjVvCA");
    *offset = plus && kind != 'j' ? strtoull(plus + 1, NULL, 16) : UINT64_MAX;
    struct code_record code = {.producer_name = code_producer_name(kind == 'j' ? PRODUCER_INTERPRETER : PRODUCER_STUB)};
    if ((kind == 'J' || kind == 'j') && open) {
        *open = 0;
        name = strrchr(frame, ' ') ? strrchr(frame, ' ') + 1 : frame;
        const char *dot = strrchr(name, '.');
        code.name = dot ? arena_format(arena, "%.*s::%s", (int)(dot - name), name, dot + 1) : name;
        if (kind == 'J')
            code.producer_name = code_producer_name(compiler_of(frame));
        return code;
    }
    name += strspn(name, " ~");
    char *close = *name == '[' ? strchr(name, ']') : NULL;
    if (close) {
        /* Native code has no producer. Its library's name stands in, as it does in reports. */
        code.producer_name = arena_format(arena, "%.*s", (int)strcspn(name + 1, "+]"), name + 1);
        *close++ = 0;
        *offset = *close ? *offset : UINT64_MAX;
        name = *close ? close + strspn(close, " ") : name + 1;
        if (plus > close)
            *plus = 0;
    }
    code.name = name;
    return code;
}

/*
 * Stores the bytes from the function's start, if the dump has that. Otherwise they start at the pc, since no
 * instruction before it is certain.
 */
static void store_dump(struct crash_report *crash, struct code_file *file)
{
    uint64_t before = crash->pc - crash->dump_start, offset = UINT64_MAX;
    if (crash->is_marked || before >= crash->dump.size)
        return;
    struct hotspot_listing listing = {0};
    hotspot_listing_open(&listing, crash->frame
                                       ? describe_frame(&listing.arena, crash->frame, &offset)
                                       : (struct code_record){.producer_name = code_producer_name(PRODUCER_STUB)});
    uint64_t fallback = text_equal(file->import->architecture, "aarch64") ? before : 0;
    uint64_t skipped = before - (offset <= before ? offset : fallback);
    if (hotspot_listing_continues_at(&listing, crash->dump_start + skipped)) {
        hotspot_listing_add_lead_in(&listing,
                                    "only the bytes around the crash are known, and they may run past this function");
        hotspot_listing_add_line(
            &listing, &(struct hotspot_line){.address = crash->dump_start + skipped},
            (struct bytes){.data = crash->dump.data + skipped, .size = crash->dump.size - skipped});
        crash_report_mark(crash, &listing);
        hotspot_listing_store(&listing, file, UINT64_MAX);
    }
    hotspot_listing_free(&listing);
}

void crash_report_finish(struct crash_report *crash, struct code_file *file)
{
    store_dump(crash, file);
    free(crash->signal);
    free(crash->frame);
    buffer_free(&crash->dump);
}
