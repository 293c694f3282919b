/* Imports the code in a PrintAssembly log, plain or in LogCompilation's XML or as perfasm saves it, or in an hs_err
 * file. */
#include "base/text.h"
#include "import/common/importer.h"
#include "import/hotspot/crash_report.h"

#include <ctype.h>

enum { THREAD_LIMIT = 256 };

/* In the XML, threads take turns, and one may be interrupted in the middle of a listing. */
struct log_thread {
    struct hotspot_listing listing;
    uint64_t previous_start;
    bool is_in_hex, is_in_block, is_in_constants, dropped_last_address;
};

struct log_import {
    struct code_file file;
    struct input *input;
    struct log_thread *thread;
    struct map threads_by_id;
    VECTOR(struct log_thread *) threads;
    VECTOR(struct code_record *) names; /* These describe code that came without a listing. */
    struct map nmethods_by_entry;
    struct crash_report crash;
    struct buffer bytes;
    uint64_t pid, listing_count;
    bool is_of_jmh;
};

static bool is_typical_of_log(const char *line)
{
    static const char *const marks[] = {"<hotspot_log ",
                                        "Compiled method (",
                                        "Decoding compiled method 0x",
                                        "[MachCode]",
                                        "# {method} ",
                                        "has been detected by the Java Runtime",
                                        "PrintAssembly is ",
                                        "[Disassembling for mach="};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(line, marks[i]))
            return true;
    return false;
}

static bool recognises(const struct file_head *head)
{
    return file_head_count(head, is_typical_of_log);
}

static void switch_thread(struct log_import *state, uint64_t id)
{
    struct log_thread *thread = map_get_pointer(&state->threads_by_id, id, 0);
    if (!thread && state->threads.count < THREAD_LIMIT) {
        vector_push(&state->threads, thread = memory_zeroed(1, sizeof *thread));
        map_set_pointer(&state->threads_by_id, id, 0, thread);
    }
    state->thread = thread ? thread : state->thread;
}

/* Keeps a description until the end, since a listing of the same code may yet come. */
static struct code_record *keep_name(struct log_import *state, struct code_record code)
{
    struct arena *arena = &state->file.import->arena;
    code.name = arena_intern(arena, code.name);
    code.signature = arena_intern(arena, code.signature);
    vector_push(&state->names, arena_copy(arena, &code, sizeof code));
    return *vector_last(&state->names);
}

/* An old JDK 8 gives a listing no head, and only the XML says which compilation it is. */
static void complete_from_nmethod(struct log_import *state, struct hotspot_listing *listing)
{
    const struct code_record *nmethod = map_get_pointer(&state->nmethods_by_entry, listing->start, 0);
    if (listing->has_head || !nmethod || !text_equal(nmethod->name, listing->code.name))
        return;
    listing->code.producer_name = nmethod->producer_name;
    listing->code.flags = nmethod->flags;
    listing->code.tier = nmethod->tier;
    listing->code.compile_id = nmethod->compile_id;
}

static void end_listing(struct log_import *state, uint64_t limit)
{
    struct log_thread *thread = state->thread;
    struct hotspot_listing *listing = &thread->listing;
    /* With PrintNMethods, JDK 8 prints a method again, without its head. */
    bool is_repeat = listing->is_method && !listing->has_head && listing->start == thread->previous_start;
    if (!listing->start && listing->code.size)
        keep_name(state, listing->code);
    if (listing->start && !is_repeat) {
        code_file_bind(&state->file, (uint32_t)(state->pid ? state->pid : state->crash.pid));
        complete_from_nmethod(state, listing);
        crash_report_mark(&state->crash, listing);
        hotspot_listing_store(listing, &state->file, limit);
        state->listing_count++;
        thread->previous_start = listing->has_head ? listing->start : 0;
    }
    hotspot_listing_free(listing);
    thread->is_in_constants = thread->dropped_last_address = false;
}

static void begin_listing(struct log_import *state, struct code_record code, bool is_method, bool has_head)
{
    end_listing(state, UINT64_MAX);
    struct hotspot_listing *listing = &state->thread->listing;
    hotspot_listing_open(listing, code);
    listing->is_method = is_method;
    listing->has_head = has_head;
}

/* Lines are missing, as where the program printed into the log. What follows is a piece of its own, of the same name.
 */
static void resume_listing(struct log_import *state, uint64_t address)
{
    const struct hotspot_listing *listing = &state->thread->listing;
    struct code_record rest = listing->code;
    AUTO_FREE char *name = string_copy(rest.name ? rest.name : "");
    AUTO_FREE char *signature = string_copy(rest.signature ? rest.signature : "");
    bool is_method = listing->is_method;
    rest = (struct code_record){.name = name,
                                .signature = signature,
                                .producer_name = rest.producer_name,
                                .address = address,
                                .size = rest.address + rest.size - address,
                                .flags = rest.flags,
                                .tier = rest.tier,
                                .compile_id = rest.compile_id,
                                .osr_bci = rest.osr_bci};
    end_listing(state, address);
    begin_listing(state, rest, is_method, true);
    hotspot_listing_add_lead_in(&state->thread->listing,
                                "the log lacks the lines before, so this may not be an instruction's start");
    input_skip_line(state->input);
}

static bool is_instruction(const char *text)
{
    size_t digits = strspn(text, "0123456789abcdef");
    bool is_dump = digits >= 2 && (!text[digits] || text[digits] == ' ') && (digits == 2 || digits >= 8);
    return (isalpha((uint8_t)*text) || strchr(".({", *text)) && !is_dump;
}

static void take_address(struct log_import *state, struct hotspot_line *line)
{
    struct log_thread *thread = state->thread;
    struct hotspot_listing *listing = &thread->listing;
    state->bytes.size = 0;
    bool is_sound =
        thread->is_in_hex ? !*line->text || hotspot_bytes_parse(line->text, &state->bytes) : is_instruction(line->text);
    /* Half of an instruction's text would read as another instruction. */
    is_sound &= thread->is_in_hex || !state->input->line_is_unfinished;
    thread->dropped_last_address = true;
    if (!is_sound || thread->is_in_constants)
        return;
    if (!hotspot_listing_continues_at(listing, line->address)) {
        uint64_t reached = MAX(listing->last + 1, listing->start + listing->bytes.size);
        if (listing->start && line->address >= reached && line->address - listing->code.address < listing->code.size)
            resume_listing(state, line->address);
        else if (thread->is_in_block && (listing->start || !listing->is_method))
            begin_listing(state, (struct code_record){.producer_name = code_producer_name(PRODUCER_STUB)}, false,
                          false);
    }
    thread->dropped_last_address = !hotspot_listing_continues_at(listing, line->address);
    if (!thread->dropped_last_address)
        hotspot_listing_add_line(listing, line, buffer_bytes(&state->bytes));
}

static void take_lead_in(struct log_import *state, const char *text)
{
    struct log_thread *thread = state->thread;
    if (*text == '[')
        thread->is_in_constants = text_equal(text, "[Constant Pool]");
    if (text_equal(text, "[MachCode]") || text_equal(text, "[Disassembly]")) {
        thread->is_in_block = true;
        thread->is_in_hex = text[1] == 'M';
    } else if (!text_starts_with(text, "[Constant") && !text_equal(text, "[Instructions begin]")) {
        hotspot_listing_add_lead_in(&thread->listing, text);
    }
}

static void take_section(struct hotspot_listing *listing, const struct hotspot_line *line)
{
    struct code_record *code = &listing->code;
    if (!listing->is_method || listing->start)
        return;
    if (*line->text == 'm') {
        code->address = line->code.address;
        code->size = line->code.size;
    } else if (line->code.address == code->address + code->size && code->size + line->code.size <= CODE_SIZE_LIMIT) {
        listing->stubs = line->code.address;
        code->size += line->code.size;
    }
}

static void take_method(struct log_import *state, struct code_record method)
{
    struct hotspot_listing *listing = &state->thread->listing;
    method.producer_name = code_producer_name(PRODUCER_JIT);
    if (!listing->is_method || listing->code.signature)
        begin_listing(state, method, true, false);
    listing->code.name = listing->code.name ? listing->code.name : arena_intern(&listing->arena, method.name);
    listing->code.signature = arena_intern(&listing->arena, method.signature);
}

/*
 * Takes the remaining lines. The architecture is in "... for linux-amd64 JRE ...", or "# Java VM: ... (...,
 * bsd-aarch64)".
 */
static struct error *take_other(struct log_import *state, const char *line)
{
    static const char *const architectures[] = {"amd64",   "aarch64", "x86",   "arm",
                                                "ppc64le", "ppc64",   "s390x", "riscv64"};
    line += strspn(line, " ");
    if (text_starts_with(line, "[/MachCode]") || text_starts_with(line, "[/Disassembly]"))
        state->thread->is_in_block = state->thread->is_in_hex = false;
    else if (text_starts_with(line, "<writer thread='"))
        switch_thread(state, strtoull(line + strlen("<writer thread='"), NULL, 10));
    else if (text_starts_with(line, "<hotspot_log ") && strstr(line, "process='"))
        state->pid = strtoull(strstr(line, "process='") + strlen("process='"), NULL, 10);
    state->is_of_jmh |= text_starts_with(line, "sun.java.command=org.openjdk.jmh.");
    bool is_banner = text_starts_with(line, "# Java VM: ") || text_matches("* VM (*) for * JRE (*", line);
    for (size_t i = 0; is_banner && i < COUNT_OF(architectures); i++) {
        AUTO_FREE char *name = string_format("-%s", architectures[i]);
        const char *found = strstr(line, name);
        if (found && strchr(" )", found[strlen(name)]))
            return import_set_architecture(state->file.import, architectures[i]);
    }
    return NULL;
}

static struct error *take_line(struct log_import *state, char *text)
{
    struct hotspot_listing *listing = &state->thread->listing;
    if (crash_report_take_line(&state->crash, text))
        return NULL;
    hotspot_unescape(text);
    struct hotspot_line line = hotspot_line_parse(text);
    /* A method's head may be followed by a second, in the form of a stub's. */
    bool awaits_instructions = listing->is_method && !listing->start && !listing->code.signature;
    switch (line.kind) {
    case HOTSPOT_ADDRESS:
        take_address(state, &line);
        break;
    case HOTSPOT_COMMENT:
        if (!state->thread->dropped_last_address)
            hotspot_listing_add_comment(listing, line.comment);
        break;
    case HOTSPOT_LEAD_IN:
        take_lead_in(state, line.comment);
        break;
    case HOTSPOT_COMPILATION:
        begin_listing(state, line.code, true, true);
        state->thread->is_in_block = state->thread->is_in_hex = false;
        break;
    case HOTSPOT_SECTION:
        take_section(listing, &line);
        break;
    case HOTSPOT_METHOD:
        take_method(state, line.code);
        break;
    case HOTSPOT_STUB:
        if (!awaits_instructions ||
            (line.code.size ? line.code.address != listing->code.address : !text_equal(line.code.name, "CodeBlob")))
            begin_listing(state, line.code, false, true);
        break;
    case HOTSPOT_DECODING:
        if (!awaits_instructions)
            begin_listing(state, (struct code_record){.producer_name = code_producer_name(PRODUCER_JIT)}, true, false);
        break;
    case HOTSPOT_NMETHOD:
        map_set_pointer(&state->nmethods_by_entry, line.code.address, 0, keep_name(state, line.code));
        break;
    case HOTSPOT_OTHER:
        return take_other(state, text);
    }
    return NULL;
}

/* Stores the code that has no listing. The last description of an address wins. */
static void store_unlisted(struct log_import *state)
{
    code_file_bind(&state->file, (uint32_t)state->pid);
    for (size_t i = state->names.count; i--;) {
        const struct code_record *code = state->names.items[i];
        if (code->name &&
            !range_map_first(&state->file.process->code_by_address, code->address, code->address + code->size))
            code_file_add(&state->file, &(struct code_load){.code = *code}, TIMING_NONE);
    }
}

static bool is_closing_line(const char *line)
{
    return text_equal(line, "</hotspot_log>") || text_equal(line, "END.") || text_equal(line, "[/MachCode]") ||
           text_equal(line, "[/Disassembly]");
}

static struct error *read_log(struct import *import, struct input *input)
{
    struct log_import state = {
        .file = {.import = import,
                 .input = input,
                 .missing = "the log has no instructions for it; before JDK 13, PrintAssembly needs a disassembler, "
                            "which hotasm hsdis --install gives it"},
        .input = input};
    switch_thread(&state, 0);
    struct error *error = NULL;
    for (char *line; !error && (line = input_line(input));) {
        input->ends_whole = is_closing_line(line);
        error = *line ? take_line(&state, line) : NULL;
    }
    vector_each (thread, &state.threads) {
        state.thread = *thread;
        end_listing(&state, UINT64_MAX);
        free(*thread);
    }
    bool is_crash = state.crash.pc || state.crash.signal;
    crash_report_finish(&state.crash, &state.file);
    store_unlisted(&state);
    if (!state.listing_count && !state.crash.is_marked && !error)
        import_diagnose(import, DIAGNOSTIC_NO_CODE_BYTES, "%s has no instructions. %s", input->name,
                        is_crash
                            ? "The JVM could not read the code where it crashed, or the file ends before that."
                            : "Run the JVM with -XX:+UnlockDiagnosticVMOptions -XX:+PrintAssembly; before JDK 13, it "
                              "also needs hotasm hsdis --install.");
    if (state.is_of_jmh && writer_sample_count(import->writer))
        import_diagnose(import, DIAGNOSTIC_INCLUDES_WARM_UP,
                        "perfasm saves the samples of a whole fork, and its files do not say when the warm-up ended. "
                        "For the shares that perfasm printed, leave the start out with --from TIME.");
    code_file_finish(&state.file);
    vector_free(&state.threads);
    vector_free(&state.names);
    map_free(&state.threads_by_id);
    map_free(&state.nmethods_by_entry);
    buffer_free(&state.bytes);
    return error;
}

const struct importer hotspot_log_importer = {
    .name = "a PrintAssembly log or hs_err file", .stage = STAGE_CODE, .recognises = recognises, .read = read_log};
