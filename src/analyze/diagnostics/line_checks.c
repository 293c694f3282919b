/* Checks for code whose source lines are missing or rough. */
#include "analyze/diagnostics/checks.h"
#include "analyze/diagnostics/vendors_code.h"
#include "base/text.h"

enum { FILE_LIMIT = 5 };

enum lack { LACK_NONE, LACK_UNUSABLE, LACK_MACH_O, LACK_IN_PART, LACK_IN_VENDORS_FILE, LACK_IN_OWN_FILE, LACK_COUNT };

static bool file_has_other_lines(const struct profile *profile, const struct code *code)
{
    vector_each (other, &profile->codes)
        if ((*other)->lines.size && (*other)->kind == KIND_NATIVE && (*other)->path == code->path)
            return true;
    return false;
}

static enum lack lack_of(const struct profile *profile, const struct code *code)
{
    /* The kernel maps some code, such as "[vdso]", from no file, and a linker's stubs have no source. */
    if (code->kind != KIND_NATIVE || code->missing || *code->origin == '[' || text_ends_with(code->name, "@plt"))
        return LACK_NONE;
    if (code->why_no_lines)
        return LACK_UNUSABLE;
    if (code->lines.size || profile->damage.truncated_recordings)
        return LACK_NONE;
    if (profile->properties.system && text_starts_with(profile->properties.system, "Darwin"))
        return LACK_MACH_O;
    if (file_has_other_lines(profile, code))
        return LACK_IN_PART;
    return code_is_a_vendors(code) ? LACK_IN_VENDORS_FILE : LACK_IN_OWN_FILE;
}

static bool add_if_new(name_vector *names, const char *name)
{
    vector_each (known, names)
        if (*known == name)
            return false;
    if (names->count == FILE_LIMIT)
        return false;
    vector_push(names, name);
    return true;
}

static void check_native_lines(const struct report *report, struct diagnostic_sink *sink)
{
    const char *const causes[LACK_COUNT] = {
        [LACK_MACH_O] = "hotasm reads no lines from Mach-O files.",
        [LACK_IN_PART] =
            "the file has debug information for other code only. This part is assembly, or is from an object or a "
            "static library that was built without it.",
        [LACK_IN_VENDORS_FILE] =
            report->profile->properties.used_debuginfod
                ? "it comes without debug information. If you need them, install its vendor's debug package; then "
                  "record again."
                : "it comes without debug information. If you need them, install its vendor's debug package, or use "
                  "--debuginfod; then record again.",
        [LACK_IN_OWN_FILE] =
            "no debug information was found for it. Build it with -g (for Cargo, debug = true) and leave it "
            "unstripped, or install its debug package; then record again."};
    name_vector files[LACK_COUNT] = {0};
    vector_each (listed, &report->listed) {
        const struct code *code = (*listed)->code;
        enum lack lack = lack_of(report->profile, code);
        if (add_if_new(&files[lack], code->origin) && lack == LACK_UNUSABLE)
            diagnose(sink, DIAGNOSTIC_COARSE_DEBUG_INFO,
                     "Hot code in \"%s\" lacks source lines or inlined methods: %s.", code->origin, code->why_no_lines);
    }
    for (size_t i = 0; i < LACK_COUNT; i++) {
        if (causes[i] && files[i].count)
            diagnose(sink, DIAGNOSTIC_COARSE_DEBUG_INFO, "Hot code in %s has no source lines, because %s",
                     quoted_list(sink->arena, &files[i]), causes[i]);
        vector_free(&files[i]);
    }
}

static void check_coarse_lines(const struct report *report, struct diagnostic_sink *sink)
{
    AUTO_FREE struct tally *coarse = memory_zeroed(report->event_count, sizeof *coarse);
    bool any = false;
    vector_each (region, &report->regions) {
        if (region->code->flags & CODE_COARSE_LINES && region->code->sampled_addresses.count) {
            tallies_add(coarse, region->tally, report->event_count);
            any = true;
        }
    }
    if (any)
        diagnose(sink, DIAGNOSTIC_COARSE_DEBUG_INFO,
                 "%s is in code that was compiled before hotasm attached. Its instructions are right, but its "
                 "lines and inlined methods are those of the next safepoint or call. Start the JVM with "
                 "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints.",
                 describe_amount(sink->arena, report, coarse));
}

void check_debug_info(const struct report *report, struct diagnostic_sink *sink)
{
    check_native_lines(report, sink);
    check_coarse_lines(report, sink);
}
