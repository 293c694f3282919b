#include "machines.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ONE_PMU(cpus, general) .pmus = {{.name = "cpu", .type = 4, .last_cpu = (cpus)-1, .counters = (general)}}

static const struct machine machines[] = {
    /* intel_skl_pebs_event_constraints ends with a rule that lets every event pass. */
    {.name = "skylake", ONE_PMU(8, 4), .most_precise = 3, .has_pebs_for_few = true},
    /* See glc_get_event_constraints and tnt_get_event_constraints; glp_hw_cache_event_ids has no L1D read miss. */
    {.name = "alder-lake",
     .pmus =
         {{.name = "cpu_core", .type = 4, .last_cpu = 15, .counters = 8},
          {.name = "cpu_atom", .type = 8, .first_cpu = 16, .last_cpu = 23, .counters = 6, .lacks_l1d_misses = true}},
     .most_precise = 3,
     .has_one_ppp_counter = true},
    {.name = "sapphire-rapids", ONE_PMU(32, 8), .most_precise = 3, .has_one_ppp_counter = true},
    /* See forward_event_to_ibs. In 6.12, an IBS event may belong to a task. */
    {.name = "zen", .driver = DRIVER_AMD, ONE_PMU(16, 6), .has_watchdog = true},
    /* arm_pmu.c and arm_pmuv3.c never look at precise_ip. */
    {.name = "graviton",
     .driver = DRIVER_ARM,
     .pmus = {{.name = "armv8_pmuv3_0", .type = 8, .last_cpu = 15, .counters = 6}}},
    /* This is Linux 6.1. See perf_init_event. */
    {.name = "big-little",
     .driver = DRIVER_ARM,
     .pmus = {{.name = "armv8_cortex_a55", .type = 7, .last_cpu = 3, .counters = 6},
              {.name = "armv8_cortex_a76", .type = 8, .first_cpu = 4, .last_cpu = 7, .counters = 6}},
     .refuses_pmu_type = true},
    /* See x86_pmu_max_precise. */
    {.name = "vm-without-pebs", ONE_PMU(4, 4)},
    {.name = "256-cpus", .driver = DRIVER_AMD, ONE_PMU(256, 6)},
    /* In these four, the driver is sound and the hypervisor is not. */
    {.name = "dead-pmu", ONE_PMU(4, 4), .fault = FAULT_NO_COUNTS},
    {.name = "vm-without-interrupts", ONE_PMU(4, 4), .most_precise = 3, .fault = FAULT_NO_INTERRUPTS},
    {.name = "vm-with-late-interrupts", ONE_PMU(4, 4), .fault = FAULT_LATE_INTERRUPTS},
    {.name = "vm-with-dead-pebs", ONE_PMU(4, 4), .most_precise = 3, .fault = FAULT_NO_PEBS_RECORDS},
    /* See x86_reserve_hardware, which fails while another driver holds the counters. */
    {.name = "reserved-pmu", ONE_PMU(4, 4), .fault = FAULT_BUSY},
    /* See perf_paranoid_any in Debian's kernel/events/core.c. */
    {.name = "debian-paranoid", ONE_PMU(4, 4), .forbids_all_but_admin = true},
};

const struct machine *machine_find(const char *name)
{
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++)
        if (strcmp(machines[i].name, name) == 0)
            return &machines[i];
    abort();
}

int machine_cpu_count(const struct machine *machine)
{
    return machine->pmus[machine->pmus[1].name != NULL].last_cpu + 1;
}

__attribute__((format(printf, 3, 4))) static void write_file(const char *folder, const char *name, const char *format,
                                                             ...)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0777);
    }
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fclose(file);
}

static void write_core_pmu(const struct machine *machine, const struct core_pmu *pmu, const char *devices)
{
    char folder[PATH_MAX + 64];
    snprintf(folder, sizeof folder, "%s/%s", devices, pmu->name);
    write_file(folder, "type", "%u\n", pmu->type);
    if (machine->driver == DRIVER_ARM || machine->pmus[1].name)
        write_file(folder, "cpus", "%d-%d\n", pmu->first_cpu, pmu->last_cpu);
    if (machine->driver == DRIVER_ARM) {
        write_file(folder, "format/event", "config:0-15\n");
        write_file(folder, "events/cpu_cycles", "event=0x0011\n");
        return;
    }
    write_file(folder, "caps/max_precise", "%d\n", machine->most_precise);
    write_file(folder, "format/event", machine->driver == DRIVER_AMD ? "config:0-7,32-35\n" : "config:0-7\n");
    write_file(folder, "format/umask", "config:8-15\n");
    write_file(folder, "format/inv", "config:23\n");
    write_file(folder, "format/cmask", "config:24-31\n");
    if (machine->driver == DRIVER_INTEL && machine->most_precise) {
        write_file(folder, "format/ldlat", "config1:0-15\n");
        write_file(folder, "events/mem-loads", "%s,ldlat=3\n",
                   strcmp(pmu->name, "cpu_atom") == 0 ? "event=0xd0,umask=0x5" : "event=0xcd,umask=0x1");
    }
}

void machine_write_files(const struct machine *machine, const char *root)
{
    char devices[PATH_MAX];
    snprintf(devices, sizeof devices, "%s/sys/bus/event_source/devices", root);
    for (int i = 0; i < 2 && machine->pmus[i].name; i++)
        write_core_pmu(machine, &machine->pmus[i], devices);
    write_file(devices, "software/type", "1\n");
    write_file(devices, "uprobe/type", "%d\n", UPROBE_TYPE);
    if (machine->driver == DRIVER_AMD)
        write_file(devices, "ibs_op/type", "%d\n", IBS_OP_TYPE);
    write_file(root, "sys/devices/system/cpu/online", "0-%d\n", machine_cpu_count(machine) - 1);
    write_file(root, "proc/sys/kernel/perf_event_paranoid", "%d\n", machine->forbids_all_but_admin ? 3 : 2);
}
