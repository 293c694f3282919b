/* Imports the code in a PrintAssembly log, plain or in LogCompilation's XML or as perfasm saves it, or in an hs_err
 * file. */
#include "base/text.h"
#include "import/common/importer.h"
#include "import/hotspot/crash_report.h"

#include <ctype.h>

enum { WRITER_LIMIT = 256 };

/* In the XML, threads take turns, and one may be interrupted in the middle of a listing. */
struct writer_state {
    struct hotspot_listing listing;
    uint64_t previous_start;
    bool is_in_hex, is_in_block, is_in_constants, has_lost_its_place;
};

struct reading {
    struct code_file file;
    struct input *input;
    struct writer_state *writer;
    struct map writers;
    VECTOR(struct writer_state *) all_writers;
    VECTOR(struct code_record *) names; /* Of code that came without a listing. */
    struct map nmethods_by_entry;
    struct crash_report crash;
    struct buffer bytes;
    uint64_t pid, listing_count;
    bool is_of_jmh;
};

static bool is_telling(const char *line)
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
    return file_head_count(head, is_telling);
}

static void switch_writer(struct reading *reading, uint64_t thread)
{
    struct writer_state *writer = map_get_pointer(&reading->writers, thread, 0);
    if (!writer && reading->all_writers.count < WRITER_LIMIT) {
        vector_push(&reading->all_writers, writer = memory_zeroed(1, sizeof *writer));
        map_set_pointer(&reading->writers, thread, 0, writer);
    }
    reading->writer = writer ? writer : reading->writer;
}

/* A listing of the same code may yet come. */
static struct code_record *keep_name(struct reading *reading, struct code_record code)
{
    struct arena *arena = &reading->file.import->arena;
    code.name = arena_intern(arena, code.name);
    code.signature = arena_intern(arena, code.signature);
    vector_push(&reading->names, arena_copy(arena, &code, sizeof code));
    return *vector_last(&reading->names);
}

/* An old JDK 8 gives a listing no head, and only the XML says which compilation it is. */
static void complete_from_nmethod(struct reading *reading, struct hotspot_listing *listing)
{
    const struct code_record *nmethod = map_get_pointer(&reading->nmethods_by_entry, listing->start, 0);
    if (listing->has_head || !nmethod || !text_equal(nmethod->name, listing->code.name))
        return;
    listing->code.source = nmethod->source;
    listing->code.flags = nmethod->flags;
    listing->code.tier = nmethod->tier;
    listing->code.compile_id = nmethod->compile_id;
}

static void end_listing(struct reading *reading, uint64_t limit)
{
    struct writer_state *writer = reading->writer;
    struct hotspot_listing *listing = &writer->listing;
    /* With PrintNMethods, JDK 8 prints a method again, without its head. */
    bool is_repeat = listing->is_method && !listing->has_head && listing->start == writer->previous_start;
    if (!listing->start && listing->code.size)
        keep_name(reading, listing->code);
    if (listing->start && !is_repeat) {
        code_file_bind(&reading->file, (uint32_t)(reading->pid ? reading->pid : reading->crash.pid));
        complete_from_nmethod(reading, listing);
        crash_report_mark(&reading->crash, listing);
        hotspot_listing_store(listing, &reading->file, limit);
        reading->listing_count++;
        writer->previous_start = listing->has_head ? listing->start : 0;
    }
    hotspot_listing_free(listing);
    writer->is_in_constants = writer->has_lost_its_place = false;
}

static void begin_listing(struct reading *reading, struct code_record code, bool is_method, bool has_head)
{
    end_listing(reading, UINT64_MAX);
    struct hotspot_listing *listing = &reading->writer->listing;
    hotspot_listing_open(listing, code);
    listing->is_method = is_method;
    listing->has_head = has_head;
}

/* Lines are missing, as where the program printed into the log. What follows is a piece of its own, of the same name.
 */
static void resume_listing(struct reading *reading, uint64_t address)
{
    const struct hotspot_listing *listing = &reading->writer->listing;
    struct code_record rest = listing->code;
    AUTO_FREE char *name = string_copy(rest.name ? rest.name : "");
    AUTO_FREE char *signature = string_copy(rest.signature ? rest.signature : "");
    bool is_method = listing->is_method;
    rest = (struct code_record){.name = name,
                                .signature = signature,
                                .source = rest.source,
                                .address = address,
                                .size = rest.address + rest.size - address,
                                .flags = rest.flags,
                                .tier = rest.tier,
                                .compile_id = rest.compile_id,
                                .osr_bci = rest.osr_bci};
    end_listing(reading, address);
    begin_listing(reading, rest, is_method, true);
    hotspot_listing_add_lead_in(&reading->writer->listing,
                                "the log lacks the lines before, so this may not be an instruction's start");
    input_skip_line(reading->input);
}

static bool is_instruction(const char *text)
{
    size_t digits = strspn(text, "0123456789abcdef");
    bool is_dump = digits >= 2 && (!text[digits] || text[digits] == ' ') && (digits == 2 || digits >= 8);
    return (isalpha((uint8_t)*text) || strchr(".({", *text)) && !is_dump;
}

static void take_address(struct reading *reading, struct hotspot_line *line)
{
    struct writer_state *writer = reading->writer;
    struct hotspot_listing *listing = &writer->listing;
    reading->bytes.size = 0;
    bool is_sound = writer->is_in_hex ? !*line->text || hotspot_bytes_parse(line->text, &reading->bytes)
                                      : is_instruction(line->text);
    /* Half of an instruction's text would read as another instruction. */
    is_sound &= writer->is_in_hex || !reading->input->line_is_unfinished;
    writer->has_lost_its_place = true;
    if (!is_sound || writer->is_in_constants)
        return;
    if (!hotspot_listing_continues_at(listing, line->address)) {
        uint64_t reached = MAX(listing->last + 1, listing->start + listing->bytes.size);
        if (listing->start && line->address >= reached && line->address - listing->code.address < listing->code.size)
            resume_listing(reading, line->address);
        else if (writer->is_in_block && (listing->start || !listing->is_method))
            begin_listing(reading, (struct code_record){.source = "stub"}, false, false);
    }
    writer->has_lost_its_place = !hotspot_listing_continues_at(listing, line->address);
    if (!writer->has_lost_its_place)
        hotspot_listing_add_line(listing, line, buffer_bytes(&reading->bytes));
}

static void take_lead_in(struct reading *reading, const char *text)
{
    struct writer_state *writer = reading->writer;
    if (*text == '[')
        writer->is_in_constants = text_equal(text, "[Constant Pool]");
    if (text_equal(text, "[MachCode]") || text_equal(text, "[Disassembly]")) {
        writer->is_in_block = true;
        writer->is_in_hex = text[1] == 'M';
    } else if (!text_starts_with(text, "[Constant") && !text_equal(text, "[Instructions begin]")) {
        hotspot_listing_add_lead_in(&writer->listing, text);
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

static void take_method(struct reading *reading, struct code_record method)
{
    struct hotspot_listing *listing = &reading->writer->listing;
    method.source = "jit";
    if (!listing->is_method || listing->code.signature)
        begin_listing(reading, method, true, false);
    listing->code.name = listing->code.name ? listing->code.name : arena_intern(&listing->arena, method.name);
    listing->code.signature = arena_intern(&listing->arena, method.signature);
}

/* "... for linux-amd64 JRE ...", or "# Java VM: ... (..., bsd-aarch64)". */
static struct error *take_other(struct reading *reading, const char *line)
{
    static const char *const architectures[] = {"amd64",   "aarch64", "x86",   "arm",
                                                "ppc64le", "ppc64",   "s390x", "riscv64"};
    line += strspn(line, " ");
    if (text_starts_with(line, "[/MachCode]") || text_starts_with(line, "[/Disassembly]"))
        reading->writer->is_in_block = reading->writer->is_in_hex = false;
    else if (text_starts_with(line, "<writer thread='"))
        switch_writer(reading, strtoull(line + strlen("<writer thread='"), NULL, 10));
    else if (text_starts_with(line, "<hotspot_log ") && strstr(line, "process='"))
        reading->pid = strtoull(strstr(line, "process='") + strlen("process='"), NULL, 10);
    reading->is_of_jmh |= text_starts_with(line, "sun.java.command=org.openjdk.jmh.");
    bool is_banner = text_starts_with(line, "# Java VM: ") || text_matches("* VM (*) for * JRE (*", line);
    for (size_t i = 0; is_banner && i < COUNT_OF(architectures); i++) {
        AUTO_FREE char *name = string_format("-%s", architectures[i]);
        const char *found = strstr(line, name);
        if (found && strchr(" )", found[strlen(name)]))
            return import_set_architecture(reading->file.import, architectures[i]);
    }
    return NULL;
}

static struct error *take_line(struct reading *reading, char *text)
{
    struct hotspot_listing *listing = &reading->writer->listing;
    if (crash_report_take_line(&reading->crash, text))
        return NULL;
    hotspot_unescape(text);
    struct hotspot_line line = hotspot_line_parse(text);
    /* A method's head may be followed by a second, in the form of a stub's. */
    bool awaits_instructions = listing->is_method && !listing->start && !listing->code.signature;
    switch (line.kind) {
    case HOTSPOT_ADDRESS:
        take_address(reading, &line);
        break;
    case HOTSPOT_COMMENT:
        if (!reading->writer->has_lost_its_place)
            hotspot_listing_add_comment(listing, line.comment);
        break;
    case HOTSPOT_LEAD_IN:
        take_lead_in(reading, line.comment);
        break;
    case HOTSPOT_COMPILATION:
        begin_listing(reading, line.code, true, true);
        reading->writer->is_in_block = reading->writer->is_in_hex = false;
        break;
    case HOTSPOT_SECTION:
        take_section(listing, &line);
        break;
    case HOTSPOT_METHOD:
        take_method(reading, line.code);
        break;
    case HOTSPOT_STUB:
        if (!awaits_instructions ||
            (line.code.size ? line.code.address != listing->code.address : !text_equal(line.code.name, "CodeBlob")))
            begin_listing(reading, line.code, false, true);
        break;
    case HOTSPOT_DECODING:
        if (!awaits_instructions)
            begin_listing(reading, (struct code_record){.source = "jit"}, true, false);
        break;
    case HOTSPOT_NMETHOD:
        map_set_pointer(&reading->nmethods_by_entry, line.code.address, 0, keep_name(reading, line.code));
        break;
    case HOTSPOT_OTHER:
        return take_other(reading, text);
    }
    return NULL;
}

/* The last to name an address has it. */
static void store_unlisted(struct reading *reading)
{
    code_file_bind(&reading->file, (uint32_t)reading->pid);
    for (size_t i = reading->names.count; i--;) {
        const struct code_record *code = reading->names.items[i];
        if (code->name &&
            !range_map_first(&reading->file.process->described, code->address, code->address + code->size))
            code_file_add(&reading->file, &(struct code_load){*code}, TIMING_NONE);
    }
}

static struct error *read_log(struct import *import, struct input *input)
{
    struct reading reading = {{import, input,
                               "the log has no instructions for it; before JDK 13, PrintAssembly needs a disassembler, "
                               "which hotasm hsdis --install gives it"},
                              input};
    switch_writer(&reading, 0);
    struct error *error = NULL;
    for (char *line; !error && (line = input_line(input));)
        error = *line ? take_line(&reading, line) : NULL;
    vector_each (writer, &reading.all_writers) {
        reading.writer = *writer;
        end_listing(&reading, UINT64_MAX);
        free(*writer);
    }
    crash_report_finish(&reading.crash, &reading.file);
    store_unlisted(&reading);
    if (!reading.listing_count && !reading.crash.is_marked && !error)
        import_diagnose(import, "no-code-bytes",
                        "%s has no instructions. Run the JVM with -XX:+UnlockDiagnosticVMOptions -XX:+PrintAssembly; "
                        "before JDK 13, it also needs hotasm hsdis --install.",
                        input->name);
    if (reading.is_of_jmh && writer_sample_count(import->writer))
        import_diagnose(import, "includes-warm-up",
                        "perfasm saves the samples of a whole fork, and its files do not say when the warm-up ended. "
                        "For the shares that perfasm printed, leave the start out with --from TIME.");
    code_file_finish(&reading.file);
    vector_free(&reading.all_writers);
    vector_free(&reading.names);
    map_free(&reading.writers);
    map_free(&reading.nmethods_by_entry);
    buffer_free(&reading.bytes);
    return error;
}

const struct importer hotspot_log_importer = {"a PrintAssembly log or hs_err file", STAGE_CODE,
                                              .recognises = recognises, .read = read_log};
