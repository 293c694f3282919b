#include "support.h"

#include "profile/model/profile.h"

#include <math.h>

/* The event counted 3,000 in 1,000 ns, of which the kernel had `kernel`. Returns the picoseconds of one. */
static long picoseconds(const char *name, uint64_t flags, uint64_t kernel)
{
    struct profile_event event = {
        .name = name, .flags = flags, .unfiltered_count = 3000, .unfiltered_times = {.enabled = 2000, .running = 1000}};
    struct profile profile = {.events = {.items = &event, .count = 1},
                              .cpu_time = {.user = 1000 - kernel, .kernel = kernel}};
    return lround(1000 * profile_time_per_weight(&profile));
}

TEST(cycles_take_the_time_in_which_they_were_counted)
{
    assert_int_equal(picoseconds("cpu-clock", EVENT_IS_TIME, 250), 1000);
    assert_int_equal(picoseconds("cycles", EVENT_IS_HARDWARE, 250), 333);
    assert_int_equal(picoseconds("cycles", EVENT_IS_HARDWARE | EVENT_NO_KERNEL, 250), 250);
}

TEST(no_time_is_given_where_it_cannot_be_told)
{
    assert_int_equal(picoseconds("instructions", EVENT_IS_HARDWARE, 0), 0);
    assert_int_equal(picoseconds("cycles", EVENT_IS_HARDWARE | EVENT_NO_KERNEL, 900), 0);
    assert_int_equal(picoseconds("cycles:k", EVENT_IS_HARDWARE | EVENT_NO_USER, 250), 0);
    assert_int_equal(picoseconds("cpu_core/cycles/", EVENT_IS_HARDWARE | EVENT_ON_SOME_CORES, 0), 0);
}

RUN_TESTS(CASE(cycles_take_the_time_in_which_they_were_counted), CASE(no_time_is_given_where_it_cannot_be_told))
