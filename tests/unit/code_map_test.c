#include "support.h"

#include "capture/process/code_map.h"

enum { PID = 10, CHILD = 11, GRANDCHILD = 12, LIBRARY = 0x10000, HEAP = 0x20000, SIZE = 0x1000, OFFSET = 0x3000 };

/* One process has a library at LIBRARY, and executable memory without a file at HEAP. */
struct fixture {
    struct draft draft;
    struct code_map map;
    struct module *module;
    struct process_code *process;
};

static const struct mapping_event library = {.address = LIBRARY, .size = SIZE, .file_offset = OFFSET};

static void fixture_open(struct fixture *fixture)
{
    fixture->draft = draft_new(0);
    fixture->map = (struct code_map){.writer = fixture->draft.writer};
    fixture->module = module_new(MODULE_FIRST_FILE, "/lib/libtest.so", NULL, NULL, "it has no file");
    fixture->process = code_map_process(&fixture->map, PID);
    code_map_add_mapping(fixture->process, &library, fixture->module);
    code_map_add_mapping(fixture->process, &(struct mapping_event){.address = HEAP, .size = SIZE}, NULL);
}

static void fixture_close(struct fixture *fixture)
{
    code_map_free(&fixture->map);
    module_free(fixture->module);
    struct buffer file = draft_finish(&fixture->draft);
    buffer_free(&file);
}

static void generate(struct process_code *process, uint64_t address, const char *name)
{
    struct code_load load = {
        .code = {.name = name, .signature = "", .producer_name = "c2", .address = address, .size = 64, .time = 1}};
    jit_code_load(&process->jit, &load, false);
}

static struct code_location find(const struct process_code *process, uint64_t address)
{
    return code_map_find(process, MODE_USER, address);
}

static void assert_named(const struct process_code *process, uint64_t address, const char *expected)
{
    AUTO(buffer_free) struct buffer name = {0};
    code_map_name(process, address, &name);
    assert_string_equal(buffer_text(&name), expected);
}

TEST(address_is_native_generated_kernel_or_unknown)
{
    AUTO(fixture_close) struct fixture fixture;
    fixture_open(&fixture);
    struct code_location native = find(fixture.process, LIBRARY + 8);
    assert_int_equal(native.kind, LOCATION_NATIVE);
    assert_ptr_equal(native.module, fixture.module);
    assert_int_equal(native.file_offset, OFFSET + 8);
    assert_int_equal(find(fixture.process, HEAP).kind, LOCATION_GENERATED);
    assert_int_equal(find(fixture.process, LIBRARY + SIZE).kind, LOCATION_UNKNOWN);
    assert_int_equal(code_map_find(fixture.process, MODE_KERNEL, LIBRARY).kind, LOCATION_KERNEL);
    assert_int_equal(code_map_find(fixture.process, MODE_OTHER, LIBRARY).kind, LOCATION_UNKNOWN);
    assert_int_equal(find(code_map_process(&fixture.map, CHILD), LIBRARY).kind, LOCATION_UNKNOWN);
}

TEST(described_code_is_found_without_a_mapping_and_inside_a_file)
{
    AUTO(fixture_close) struct fixture fixture;
    fixture_open(&fixture);
    generate(fixture.process, HEAP + SIZE, "loose");
    generate(fixture.process, LIBRARY, "ahead_of_time");
    assert_int_equal(find(fixture.process, HEAP + SIZE).kind, LOCATION_GENERATED);
    assert_false(find(fixture.process, HEAP + SIZE).is_mapped);
    assert_int_equal(find(fixture.process, HEAP + SIZE + 64).kind, LOCATION_UNKNOWN);
    assert_int_equal(find(fixture.process, LIBRARY).kind, LOCATION_NATIVE);
    assert_named(fixture.process, LIBRARY + 16, "ahead_of_time+0x10");
}

TEST(unloaded_code_is_still_found_but_names_no_call_target)
{
    AUTO(fixture_close) struct fixture fixture;
    fixture_open(&fixture);
    generate(fixture.process, HEAP, "method");
    assert_named(fixture.process, HEAP, "method");
    jit_code_unload(&fixture.process->jit, HEAP, 2);
    assert_non_null(find(fixture.process, HEAP).blob);
    assert_named(fixture.process, HEAP, "");
}

TEST(forked_processes_run_their_ancestors_code_until_they_exec)
{
    AUTO(fixture_close) struct fixture fixture;
    fixture_open(&fixture);
    generate(fixture.process, HEAP, "method");
    code_map_fork(&fixture.map, CHILD, PID, 1);
    code_map_fork(&fixture.map, GRANDCHILD, CHILD, 2);
    struct process_code *child = code_map_process(&fixture.map, CHILD),
                        *grandchild = code_map_process(&fixture.map, GRANDCHILD);
    assert_ptr_equal(find(grandchild, LIBRARY).module, fixture.module);
    assert_null(find(grandchild, HEAP).blob);
    assert_ptr_equal(find(grandchild, HEAP).ancestor_blob, find(fixture.process, HEAP).blob);
    code_map_exec(child);
    assert_int_equal(find(child, LIBRARY).kind, LOCATION_UNKNOWN);
    assert_int_equal(find(child, HEAP).kind, LOCATION_UNKNOWN);
    assert_non_null(find(grandchild, HEAP).ancestor_blob);
    assert_int_equal(fixture.process->heirs, 1);
    assert_int_equal(child->heirs, 1);
    code_map_remove_process(&fixture.map, GRANDCHILD);
    assert_int_equal(fixture.process->heirs, 0);
    assert_int_equal(child->heirs, 0);
}

TEST(only_the_very_same_mapping_counts_as_known)
{
    AUTO(fixture_close) struct fixture fixture;
    fixture_open(&fixture);
    struct mapping_event shorter = library, shifted = library;
    shorter.size--;
    shifted.file_offset++;
    assert_true(code_map_has_mapping(fixture.process, &library, fixture.module));
    assert_false(code_map_has_mapping(fixture.process, &library, NULL));
    assert_false(code_map_has_mapping(fixture.process, &shorter, fixture.module));
    assert_false(code_map_has_mapping(fixture.process, &shifted, fixture.module));
}

TEST(each_address_belongs_to_the_last_mapping_that_covered_it)
{
    enum { SPAN = 256 };
    AUTO(fixture_close) struct fixture fixture;
    fixture_open(&fixture);
    struct code_location expected[SPAN] = {0};
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        struct mapping_event mapping = {.address = random_below(&seed, SPAN - 32)};
        mapping.size = 1 + random_below(&seed, 32);
        mapping.file_offset = random_below(&seed, 1000);
        bool is_file = random_below(&seed, 2);
        code_map_add_mapping(fixture.process, &mapping, is_file ? fixture.module : NULL);
        for (uint64_t i = 0; i < mapping.size; i++)
            expected[mapping.address + i] =
                (struct code_location){.kind = is_file ? LOCATION_NATIVE : LOCATION_GENERATED,
                                       .file_offset = is_file ? mapping.file_offset + i : 0};
        for (uint64_t address = 0; address < SPAN; address++) {
            assert_int_equal(find(fixture.process, address).kind, expected[address].kind);
            assert_int_equal(find(fixture.process, address).file_offset, expected[address].file_offset);
        }
    }
}

RUN_TESTS(CASE(address_is_native_generated_kernel_or_unknown),
          CASE(described_code_is_found_without_a_mapping_and_inside_a_file),
          CASE(unloaded_code_is_still_found_but_names_no_call_target),
          CASE(forked_processes_run_their_ancestors_code_until_they_exec),
          CASE(only_the_very_same_mapping_counts_as_known),
          CASE(each_address_belongs_to_the_last_mapping_that_covered_it))
