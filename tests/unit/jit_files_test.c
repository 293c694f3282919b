/* This process plays a program that was running, and had described its code, before the recording began. */
#include "base/clock.h"
#include "base/file.h"
#include "collect/jit/jit_files.h"
#include "support.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not const: on Arm, constants are in the mapping of the program's own code. */
static uint8_t generated[] = {0x90, 0x90, 0xc3};

static struct report *record_one_sample(const char *mapped_path)
{
    struct draft draft = draft_new(0);
    struct capture *capture = capture_new(draft.writer);
    struct jit_files *files = jit_files_new(&(struct launch_plan){0}, -1, draft.writer, capture);
    uint32_t pid = (uint32_t)getpid();
    capture_mapping(
        capture,
        &(struct mapping_event){
            .time = clock_now(), .address = 0x1000, .size = 0x1000, .file_offset = 0, .pid = pid, .path = mapped_path});
    capture_sample(capture, &(struct sample){.time = clock_now(),
                                             .address = (uintptr_t)generated,
                                             .period = 1,
                                             .pid = pid,
                                             .tid = pid,
                                             .mode = MODE_USER});
    jit_files_drain(files, clock_now());
    jit_files_finish(files);
    capture_free(capture);
    jit_files_free(files);
    return report_from_draft(&draft, NULL, NULL);
}

static char *write_perf_map(time_t age)
{
    char *path = string_format("/tmp/perf-%d.map", getpid());
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600);
    assert_true(dprintf(fd, "%p %zx early\n", (const void *)generated, sizeof generated) > 0);
    const struct timespec then = {.tv_sec = time(NULL) - age, .tv_nsec = 1};
    assert_true(!age || futimens(fd, (struct timespec[]){then, then}) == 0);
    return path;
}

TEST(a_perf_map_is_read_from_its_start_and_kept)
{
    AUTO_FREE char *path = write_perf_map(0);
    AUTO_POINTER(report_discard) struct report *report = record_one_sample("//anon");
    assert_int_equal(unlink(path), 0);
    assert_int_equal(samples_in(report, "early"), 1);
    assert_null(diagnostic_of(report, "no-code-bytes"));
}

TEST(the_perf_map_of_an_earlier_process_with_that_pid_is_ignored)
{
    AUTO_FREE char *path = write_perf_map(3600);
    AUTO_POINTER(report_discard) struct report *report = record_one_sample("//anon");
    assert_int_equal(unlink(path), 0);
    assert_int_equal(samples_in(report, "[unknown]"), 1);
}

TEST(a_jitdump_is_read_from_its_start_and_kept)
{
    AUTO_FREE char *path = string_format("/tmp/jit-%d.dump", getpid());
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600);
    const uint32_t header[10] = {0x4A695444, 1, sizeof header, 62, 0, (uint32_t)getpid()};
    const uint64_t load[7] = {(sizeof load + sizeof "early" + sizeof generated) << 32,
                              clock_now(),
                              (uint64_t)getpid(),
                              0,
                              (uintptr_t)generated,
                              sizeof generated};
    assert_false(file_write_all(fd, header, sizeof header) || file_write_all(fd, load, sizeof load) ||
                 file_write_all(fd, "early", sizeof "early") || file_write_all(fd, generated, sizeof generated));
    AUTO_POINTER(report_discard) struct report *report = record_one_sample(path);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(samples_in(report, "early"), 1);
    assert_null(diagnostic_of(report, "clock-mismatch"));
}

RUN_TESTS(CASE(a_perf_map_is_read_from_its_start_and_kept),
          CASE(the_perf_map_of_an_earlier_process_with_that_pid_is_ignored),
          CASE(a_jitdump_is_read_from_its_start_and_kept))
