/* The machines that the stand-in for perf_event_open can be. Their facts are from the drivers of Linux 6.1 and 6.12. */
#pragma once

#include <stdbool.h>

enum driver { DRIVER_INTEL, DRIVER_AMD, DRIVER_ARM };

enum fault {
    FAULT_NONE,
    FAULT_NO_COUNTS,
    FAULT_NO_INTERRUPTS,
    FAULT_LATE_INTERRUPTS,
    FAULT_NO_PEBS_RECORDS,
    FAULT_BUSY
};

struct core_pmu {
    const char *name;
    unsigned type;
    int first_cpu, last_cpu;
    int counters; /* These can count any event. Intel and Arm have others for cycles, and Intel for instructions. */
    bool lacks_l1d_misses;
};

enum { IBS_OP_TYPE = 11, UPROBE_TYPE = 9 };

struct machine {
    const char *name;
    enum driver driver;
    struct core_pmu pmus[2];
    int most_precise;
    bool has_pebs_for_few;      /* Any event opens as precise, but only some write a PEBS record. */
    bool has_one_ppp_counter;   /* Only counter 0 takes an event with precise_ip 3. */
    bool refuses_pmu_type;      /* The driver lacks PERF_PMU_CAP_EXTENDED_HW_TYPE. */
    bool has_watchdog;          /* The NMI watchdog holds a counter, which the check of a group does not know. */
    bool forbids_all_but_admin; /* This is Debian's perf_event_paranoid of 3, for anyone without CAP_SYS_ADMIN. */
    enum fault fault;
};

/* Aborts if there is none of this name. */
const struct machine *machine_find(const char *name);

int machine_cpu_count(const struct machine *machine);

/* Writes what the machine has in /sys and /proc under a folder. */
void machine_write_files(const struct machine *machine, const char *root);
