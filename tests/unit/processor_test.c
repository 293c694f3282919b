/* What a recording keeps of the processor. */
#include "support.h"

#include "base/file.h"
#include "collect/os/host.h"
#include "isa/isa.h"

#include <unistd.h>

static struct report *report_of(bool describes_host)
{
    struct draft draft = draft_new(0);
    if (describes_host)
        host_describe(draft.writer);
    draft_add_sample(&draft, 1, 0x1000, 1);
    return report_from_draft(&draft, NULL, NULL);
}

TEST(a_recording_that_does_not_describe_the_processor_has_no_sizes)
{
    AUTO_POINTER(report_discard) struct report *report = report_of(false);
    assert_null(report->profile->properties.processor_id);
    assert_memory_equal(&report->profile->properties.caches, &(struct cache_sizes){0}, sizeof(struct cache_sizes));
}

TEST(the_first_cache_is_the_one_that_the_c_library_finds)
{
    long size = 0, line = 0;
#ifdef _SC_LEVEL1_DCACHE_SIZE
    size = sysconf(_SC_LEVEL1_DCACHE_SIZE);
    line = sysconf(_SC_LEVEL1_DCACHE_LINESIZE);
#endif
    if (size <= 0 || access("/sys/devices/cpu_atom", F_OK) == 0)
        SKIP("needs cores of one kind, whose caches the C library knows");
    AUTO_POINTER(report_discard) struct report *report = report_of(true);
    struct cache_sizes caches = report->profile->properties.caches;
    assert_int_equal(caches.line, line);
    assert_int_equal(caches.levels[0], size);
    assert_true(caches.levels[1] > caches.levels[0]);
}

static const char *value_after(const char *text, const char *key)
{
    const char *line = strstr(text, key);
    return line ? strstr(line, ": ") + 2 : NULL;
}

TEST(the_identity_is_the_one_that_the_kernel_prints)
{
    AUTO_CLOSE int fd = file_open_regular("/proc/cpuinfo");
    AUTO(buffer_free) struct buffer file = {0};
    file_read_some(fd, 512, &file);
    const char *text = buffer_text(&file), *vendor = value_after(text, "\nvendor_id\t");
    /* Under qemu-user, the file is that of the machine outside. */
    if (!vendor || strcmp(isa_host_name(), "x86_64") != 0)
        SKIP("needs Linux on x86-64");
    AUTO_FREE char *expected =
        string_format("%.12s-%ld-%ld", vendor, strtol(value_after(text, "\ncpu family\t"), NULL, 10),
                      strtol(value_after(text, "\nmodel\t"), NULL, 10));
    AUTO_POINTER(report_discard) struct report *report = report_of(true);
    assert_string_equal(report->profile->properties.processor_id, expected);
}

RUN_TESTS(CASE(a_recording_that_does_not_describe_the_processor_has_no_sizes),
          CASE(the_first_cache_is_the_one_that_the_c_library_finds),
          CASE(the_identity_is_the_one_that_the_kernel_prints))
