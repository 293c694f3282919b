/* Hardware encodings, against the sysfs trees of the stand-in's machines, and what perf makes of the same trees. */
#include "../programs/pmu/machines.h"
#include "support.h"

#include "base/file.h"
#include "base/text.h"
#include "collect/events/event_set.h"
#include "collect/events/perf_open.h"
#include "collect/events/pmu.h"

#include <stdio.h>

static char root[] = "/tmp/hotasm-test-XXXXXX";
static char *plain, *hybrid, *amd;

static char *make_tree(const char *machine)
{
    AUTO_FREE char *folder = string_format("%s/%s", root, machine);
    machine_write_files(machine_find(machine), folder);
    return string_format("%s/sys", folder);
}

static int make_trees(void **state)
{
    if (!mkdtemp(root))
        return 1;
    plain = make_tree("skylake");
    hybrid = make_tree("alder-lake");
    amd = make_tree("zen");
    return setenv("LIBPFM_FORCE_PMU", "skl", 1);
}

static int remove_trees(void **state)
{
    free(plain);
    free(hybrid);
    free(amd);
    AUTO_FREE char *script = string_format("rm -r %s", root);
    return system(script);
}

#define EVENTS(name, list, sysfs)                                                                                      \
    AUTO(event_set_free) struct event_set name = {0};                                                                  \
    assert_succeeds(event_set_add(&name, list, sysfs))

/* Returns a field of the first attributes that `perf stat -vv` prints. perf leaves out those that are 0. */
static uint64_t perf_field(const char *dump, const char *name)
{
    AUTO_FREE char *key = string_format("\n  %s ", name);
    const char *at = strstr(dump, key), *end = strstr(dump, "\n---");
    return at && at < end ? strtoull(at + strlen(key), NULL, 0) : 0;
}

TEST(encodings_are_those_of_perf)
{
    static const char *const spellings[] = {"cycles",
                                            "cpu-cycles:u",
                                            "instructions:k",
                                            "cache-misses",
                                            "branch-misses:pp",
                                            "branches",
                                            "ref-cycles",
                                            "idle-cycles-backend",
                                            "LLC-load-misses",
                                            "LLC-stores",
                                            "L1-dcache-loads",
                                            "L1-dcache-prefetch-misses",
                                            "L1-icache-load-misses",
                                            "dTLB-store-misses",
                                            "iTLB-loads",
                                            "branch-load-misses",
                                            "node-loads",
                                            "l1d-read-miss",
                                            "cs",
                                            "faults:uk",
                                            "major-faults",
                                            "task-clock",
                                            "r99",
                                            "r1a8:uppp",
                                            "cpu/event=0x3c,umask=0/",
                                            "cpu/event=0x1c0,umask=0x81,inv,cmask=16/u",
                                            "cpu/config=0x1234,config1=7,name=mine/",
                                            "cpu/mem-loads/",
                                            "cpu/mem-loads,cmask=2/p",
                                            "mem-loads",
                                            "cpu/r1a8/"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        /* Only AMD has event codes of more than eight bits. */
        const char *sysfs = strstr(spellings[i], "event=0x1c0") ? amd : plain;
        AUTO_FREE char *command = string_format("SYSFS_PATH=%s perf stat -vv -e '%s' true 2>&1", sysfs, spellings[i]);
        FILE *perf = popen(command, "r");
        AUTO(buffer_free) struct buffer output = {0};
        file_read_some(fileno(perf), SIZE_MAX, &output);
        pclose(perf);
        const char *dump = strstr(buffer_text(&output), "perf_event_attr:");
        if (!dump) {
            fail_msg("%s: %s", command, buffer_text(&output));
            return;
        }
        EVENTS(set, spellings[i], sysfs);
        struct perf_event_attr ours = perf_request_for(set.all.items, set.all.items->encodings, true).attributes;
        AUTO_FREE char *found =
            string_format("%s %u %llx %llx %d%d %d", spellings[i], ours.type, ours.config, ours.config1,
                          ours.exclude_user, ours.exclude_kernel, set.all.items->modifiers.precision);
        AUTO_FREE char *expected = string_format("%s %lu %lx %lx %lu%lu %lu", spellings[i], perf_field(dump, "type"),
                                                 perf_field(dump, "config"), perf_field(dump, "{ bp_addr, config1 }"),
                                                 perf_field(dump, "exclude_user"), perf_field(dump, "exclude_kernel"),
                                                 perf_field(dump, "precise_ip"));
        assert_string_equal(found, expected);
    }
}

TEST(groups_share_a_leader_and_their_modifiers)
{
    EVENTS(set, "cs, {cycles,cpu/event=1,period=1000,name='a,b'/,r2:p}:u,instructions:P", plain);
    const struct event *all = set.all.items;
    assert_int_equal(set.all.count, 5);
    assert_string_equal(all[1].name, "cycles:u");
    assert_string_equal(all[2].name, "a,b");
    assert_string_equal(all[3].name, "r2:pu");
    assert_true(all[2].period == 1000 && all[2].modifiers.user && all[4].modifiers.most_precise);
    assert_true(all[0].leader == 0 && all[2].leader == 1 && all[3].leader == 1 && all[4].leader == 4);
}

TEST(hybrid_cpu_gets_an_encoding_for_each_kind_of_core)
{
    EVENTS(set, "instructions,r99,mem-loads,cpu_atom/cycles/,cs", hybrid);
    const struct event *all = set.all.items;
    const size_t counts[] = {2, 2, 2, 1, 1};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_int_equal(all[i].encoding_count, counts[i]);
    assert_string_equal(all[0].encodings[0].cpus, "16-23");
    assert_int_equal(all[0].encodings[0].config[0], UINT64_C(8) << 32 | PERF_COUNT_HW_INSTRUCTIONS);
    assert_int_equal(all[0].encodings[1].config[0], UINT64_C(4) << 32 | PERF_COUNT_HW_INSTRUCTIONS);
    assert_true(all[1].encodings[0].type == 8 && all[1].encodings[1].type == 4 &&
                all[1].encodings[0].config[0] == 0x99);
    assert_true(all[2].encodings[0].config[0] == 0x5d0 && all[2].encodings[1].config[0] == 0x1cd);
    assert_int_equal(all[3].encodings[0].config[0], UINT64_C(8) << 32);
}

TEST(a_list_of_cpus_is_walked_over_its_gaps)
{
    struct event_encoding encoding = {.cpus = "4-5,12", .needs_cpu = true};
    AUTO(buffer_free) struct buffer found = {0};
    for (int cpu = FIRST_PLACE; encoding_next_cpu(&encoding, &cpu);)
        buffer_printf(&found, "%d ", cpu);
    assert_string_equal(buffer_text(&found), "4 5 12 ");
    assert_true(cpu_list_has(encoding.cpus, 12) && !cpu_list_has(encoding.cpus, 6));
}

TEST(vendor_names_come_from_libpfm)
{
    if (strcmp(isa_host_name(), "x86_64") != 0)
        SKIP("libpfm has Intel's names only on x86-64");
    /* Intel's manual gives event 0xd1 and unit mask 0x20. */
    EVENTS(set, "mem_load_retired.l3_miss:u,MEM_LOAD_RETIRED:L3_MISS", plain);
    vector_each (event, &set.all)
        assert_true(event->encodings->type == PERF_TYPE_RAW && (event->encodings->config[0] & 0xffff) == 0x20d1);
    assert_fails_with(event_set_add(&set, "MEM_LOAD_RETIRED.L3_MIS", plain), "L3_MISS");
}

TEST(bad_lists_name_the_cause_and_the_fix)
{
    static const char *const cases[][2] = {{"cylces", "did you mean \"cycles\""},
                                           {"LLC-load-mises", "\"LLC-load-misses\""},
                                           {"mem-lods", "\"mem-loads\""},
                                           {"cpu/umsak=1/", "did you mean \"umask\""},
                                           {"cpu/umask=256/", "has 8 bits"},
                                           {"cpu/event=x/", "needs a number"},
                                           {"cpu/event=1", "not closed"},
                                           {"{cycles", "not closed"},
                                           {"cycles,,cs", "missing"},
                                           {"cycles:z", "modifiers are"},
                                           {"cycles:pppp", "up to"},
                                           {"cycles/umask=1/", "takes only"},
                                           {"cpuu/event=1/", "did you mean \"cpu\""},
                                           {"uprobe/config=0/", "break the program"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(event_set_free) struct event_set set = {0};
        assert_fails_with(event_set_add(&set, cases[i][0], plain), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(encodings_are_those_of_perf),
                                       CASE(groups_share_a_leader_and_their_modifiers),
                                       CASE(hybrid_cpu_gets_an_encoding_for_each_kind_of_core),
                                       CASE(a_list_of_cpus_is_walked_over_its_gaps),
                                       CASE(vendor_names_come_from_libpfm),
                                       CASE(bad_lists_name_the_cause_and_the_fix)};
    return cmocka_run_group_tests(tests, make_trees, remove_trees);
}
