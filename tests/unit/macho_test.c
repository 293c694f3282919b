#include "support.h"

#include "base/file.h"
#include "base/text.h"
#include "capture/macho/macho_file.h"
#include "capture/macho/shared_cache.h"
#include "capture/native/module.h"
#include "capture/os/native_open.h"
#include "capture/symbols/cxx_declaration.h"

#include <stdio.h>
#include <unistd.h>

enum { SLICE_ALIGNMENT = 1 << 14, LC_SEGMENT_64 = 0x19, LC_FUNCTION_STARTS = 0x26, HEADER_SIZE = 32 };

static const char *const architectures[] = {"x86_64", "aarch64"};

/* Builds with the zig that ./dev cross installs, and skips the test without it. */
static void build(const char *architecture, const char *flags, struct buffer *file)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    char zig[1024], path[] = "/tmp/hotasm-test-XXXXXX";
    snprintf(zig, sizeof zig, "%s/hotasm/zig/zig", cache && *cache ? cache : "$HOME/.cache");
    char command[2048];
    snprintf(command, sizeof command, "test -x \"%s\"", zig);
    if (system(command))
        SKIP("needs zig, which ./dev cross installs");
    close(mkstemp(path));
    snprintf(command, sizeof command,
             "\"%s\" cc -target %s-macos.13.0 -O0 -fno-sanitize=undefined %s -o %s tests/programs/for_macos.c", zig,
             architecture, flags, path);
    assert_int_equal(system(command), 0);
    AUTO_CLOSE int fd = file_open_regular(path);
    unlink(path);
    assert_int_equal(file_read_some(fd, SIZE_MAX, file), 0);
}

static struct native_file *open_as_file(struct bytes contents, const char *architecture)
{
    char path[] = "/tmp/hotasm-test-XXXXXX";
    int fd = mkstemp(path);
    unlink(path);
    assert_int_equal(file_write_all(fd, contents.data, contents.size), 0);
    return native_file_from_fd(fd, isa_find(architecture));
}

static struct symbol symbol_named(struct native_file *file, const char *name)
{
    AUTO(vector_free) symbol_table functions = {0};
    file->format->add_symbols(file, NULL, NULL, &functions);
    symbol_table_seal(&functions);
    vector_each (symbol, &functions)
        if (text_equal(symbol->name, name))
            return *symbol;
    return (struct symbol){0};
}

/* Takes over the file, and samples `address` in it, mapped at another address as the loader would. */
static struct report *report_on(struct native_file *file, uint64_t address)
{
    struct draft draft = draft_new(0);
    writer_add_property(draft.writer, "architecture", file->isa->name);
    const struct segment *code = native_file_segment_at_address(file, address);
    uint64_t start = 0x104000000, offset = address - code->address;
    assert_true(code->is_code && code->file_offset == 0);
    writer_add(draft.writer, &(struct record){.type = RECORD_MAPPING,
                                              .mapping = {.time = 1,
                                                          .pid = 7,
                                                          .address = start,
                                                          .size = code->size,
                                                          .file_offset = 0,
                                                          .module = MODULE_FIRST_FILE,
                                                          .path = "/a/program"}});
    struct module *module = module_new(MODULE_FIRST_FILE, "/a/program", file, NULL, NULL);
    module_store_function(module, draft.writer, offset, NULL);
    module_store_lines(module, draft.writer, NULL);
    module_free(module);
    draft_add_sample(&draft, 7, start + offset, 10);
    return report_from_draft(&draft, NULL, &(struct report_options){.print_margin = 100});
}

static bool calls(const struct report *report, const char *name)
{
    vector_each (listed, &report->listed.items[0]->listing)
        for (const struct note *note = listed->notes; note; note = note->next)
            if (note->kind == NOTE_CALL && text_equal(note->text, name))
                return true;
    return false;
}

static void assert_reads_well(struct native_file *file, const char *architecture)
{
    assert_non_null(file);
    assert_ptr_equal(file->isa, isa_find(architecture));
    assert_true(symbol_named(file, "hidden").is_local && !symbol_named(file, "counter").name);
    AUTO_POINTER(report_discard) struct report *report = report_on(file, symbol_named(file, "exported").start);
    assert_int_equal(samples_in(report, "exported"), 1);
    assert_true(calls(report, "hidden") && calls(report, "puts@stub"));
}

TEST(programs_and_libraries_give_names_code_and_call_targets)
{
    for (size_t i = 0; i < 2 * COUNT_OF(architectures); i++) {
        AUTO(buffer_free) struct buffer contents = {0};
        build(architectures[i / 2], i % 2 ? "-shared" : "", &contents);
        struct native_file *file = open_as_file(buffer_bytes(&contents), NULL);
        assert_true(file && file->build_id.size == 16);
        assert_reads_well(file, architectures[i / 2]);
    }
}

static void add_big_endian(struct buffer *out, uint64_t value, size_t width)
{
    while (width--)
        buffer_add_byte(out, (uint8_t)(value >> 8 * width));
}

static void pad_to(struct buffer *out, size_t size)
{
    while (out->size < size)
        buffer_add_byte(out, 0);
}

/* An arm64e slice of rubbish comes first, and must be passed over. */
static void make_fat(const struct buffer *slices, size_t width, struct buffer *fat)
{
    enum { ROOM = 64 * SLICE_ALIGNMENT };
    const uint64_t rows[][4] = {{0x0100000c, 0x80000002, 1, 100},
                                {0x01000007, 3, ROOM, slices[0].size},
                                {0x0100000c, 0, 2 * ROOM, slices[1].size}};
    add_big_endian(fat, width == 4 ? 0xcafebabe : 0xcafebabf, 4);
    add_big_endian(fat, COUNT_OF(rows), 4);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        for (size_t field = 0; field < 4; field++)
            add_big_endian(fat, rows[i][field], field < 2 ? 4 : width);
        pad_to(fat, fat->size + width);
    }
    for (size_t i = 0; i < 2; i++) {
        pad_to(fat, (i + 1) * ROOM);
        buffer_add(fat, slices[i].data, slices[i].size);
    }
}

TEST(fat_files_give_the_slice_that_is_asked_for)
{
    struct buffer slices[2] = {0};
    for (size_t i = 0; i < 2; i++)
        build(architectures[i], "", &slices[i]);
    for (size_t width = 4; width <= 8; width += 4) {
        AUTO(buffer_free) struct buffer fat = {0};
        make_fat(slices, width, &fat);
        for (size_t i = 0; i < 2; i++)
            assert_reads_well(open_as_file(buffer_bytes(&fat), architectures[i]), architectures[i]);
        assert_null(open_as_file(buffer_bytes(&fat), NULL));
    }
    buffer_free(&slices[0]);
    buffer_free(&slices[1]);
}

TEST(java_class_and_other_files_are_not_native_code)
{
    assert_null(open_as_file(BYTES("\xca\xfe\xba\xbe\x00\x00\x00\x34 and so on"), "x86_64"));
    assert_null(open_as_file(BYTES("\xcf\xfa\xed\xfe"), "x86_64"));
    assert_null(open_as_file(BYTES(""), "x86_64"));
    assert_null(native_file_from_fd(-1, NULL));
}

static uint32_t *find_command(struct buffer *file, uint32_t type, const char *segment)
{
    uint32_t *command = (uint32_t *)(file->data + HEADER_SIZE);
    for (uint32_t left = ((uint32_t *)file->data)[4]; left--; command += command[1] / 4)
        if (*command == type && (!segment || text_equal((const char *)(command + 2), segment)))
            return command;
    fail();
    return NULL;
}

/* zig writes no function starts, so they are put in here, and the local symbol's name is taken out. */
TEST(stripped_function_is_bounded_by_the_function_starts)
{
    AUTO(buffer_free) struct buffer contents = {0};
    build("aarch64", "", &contents);
    struct native_file *file = macho_from_bytes(buffer_bytes(&contents), NULL);
    uint64_t base = file->segments.items->address, exported = symbol_named(file, "exported").start,
             hidden = symbol_named(file, "hidden").start, last = symbol_named(file, "main").start;
    native_file_free(file);
    assert_true(exported < hidden && hidden < last);
    *(char *)memmem(contents.data, contents.size, "_hidden", sizeof "_hidden") = 0;
    size_t starts = contents.size;
    const uint64_t steps[] = {exported - base, hidden - exported, last - hidden, 0};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        buffer_add_varint(&contents, steps[i]);
    uint32_t *command = find_command(&contents, LC_FUNCTION_STARTS, NULL);
    command[2] = (uint32_t)starts;
    command[3] = (uint32_t)(contents.size - starts);

    file = macho_from_bytes(buffer_bytes(&contents), NULL);
    assert_int_equal(symbol_named(file, "exported").end, hidden);
    AUTO_POINTER(report_discard) struct report *report = report_on(file, hidden + 4);
    AUTO_FREE char *name = string_format("program+0x%llx", (unsigned long long)hidden);
    assert_int_equal(samples_in(report, name), 1);
    assert_int_equal(report->listed.items[0]->code->size, last - hidden);
}

static void put(struct buffer *out, size_t position, uint64_t value, size_t width)
{
    memcpy(out->data + position, &value, width);
}

/* This is a cache of one library, whose tables are far from where their offsets say, as in a real one. */
TEST(library_in_the_shared_cache_is_found_by_path_and_by_address)
{
    enum { MAPPINGS = 0x200, IMAGES = 0x300, PATH = 0x400, IMAGE = 0x4000, TABLES = 0x100000 };
    const uint64_t base = 0x180000000;
    AUTO(buffer_free) struct buffer library = {0}, cache = {0};
    build("aarch64", "-shared", &library);
    uint64_t *tables = (uint64_t *)find_command(&library, LC_SEGMENT_64, "__LINKEDIT") + 3;
    uint64_t tables_offset = tables[2];
    tables[0] = TABLES - IMAGE;
    buffer_print(&cache, "dyld_v1  arm64e");
    pad_to(&cache, PATH);
    buffer_add_string(&cache, "/usr/lib/libone.dylib");
    put(&cache, 0x10, MAPPINGS, 4);
    put(&cache, MAPPINGS, base, 8);
    put(&cache, 0x88, IMAGES, 8);
    put(&cache, 0x90, 1, 8);
    put(&cache, IMAGES + 16, base + IMAGE, 8);
    put(&cache, IMAGES + 24, SLICE_ALIGNMENT, 4);
    put(&cache, IMAGES + 28, PATH, 4);
    pad_to(&cache, IMAGE);
    buffer_add(&cache, library.data, tables_offset);
    pad_to(&cache, TABLES);
    buffer_add(&cache, library.data + tables_offset, library.size - tables_offset);

    struct cached_image image;
    assert_false(shared_cache_find_path(buffer_bytes(&cache), "/usr/lib/libtwo.dylib", &image));
    assert_false(shared_cache_find_position(buffer_bytes(&cache), IMAGE + SLICE_ALIGNMENT, &image));
    assert_true(shared_cache_find_position(buffer_bytes(&cache), IMAGE + 100, &image));
    assert_true(shared_cache_find_path(buffer_bytes(&cache), image.path, &image));
    assert_reads_well(macho_from_memory(buffer_bytes(&cache), image.position), "aarch64");
}

TEST(declarations_lose_their_return_types_and_parameters)
{
    static const char *const rows[][3] = {
        {"ns::C::f(int, void (*)(char)) const", "ns::C::f", "(int, void (*)(char)) const"},
        {"std::pair<int, long> const* ns::f<int, char>(int&&)", "ns::f<int, char>", "(int&&)"},
        {"(anonymous namespace)::f()", "(anonymous namespace)::f", "()"},
        {"main::$_0::operator()(int) const", "main::$_0::operator()", "(int) const"},
        {"bool ns::operator< <int>(A<int>, A<int>)", "ns::operator< <int>", "(A<int>, A<int>)"},
        {"C::operator new(unsigned long)", "C::operator new", "(unsigned long)"},
        {"f(int) (.cold.1)", "f", "(int) (.cold.1)"},
        {"non-virtual thunk to C::f()", "non-virtual thunk to C::f", "()"},
        {"f()::counter", "f()::counter", ""},
        {"core::fmt::write::h0123456789abcdef", "core::fmt::write::h0123456789abcdef", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AUTO_FREE char *name = cxx_declaration_trim(rows[i][0], false), *whole = cxx_declaration_trim(rows[i][0], true);
        assert_string_equal(name, rows[i][1]);
        assert_string_equal(whole + strlen(name), rows[i][2]);
    }
}

RUN_TESTS(CASE(programs_and_libraries_give_names_code_and_call_targets),
          CASE(fat_files_give_the_slice_that_is_asked_for), CASE(java_class_and_other_files_are_not_native_code),
          CASE(stripped_function_is_bounded_by_the_function_starts),
          CASE(library_in_the_shared_cache_is_found_by_path_and_by_address),
          CASE(declarations_lose_their_return_types_and_parameters))
