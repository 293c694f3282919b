/* A library for probed.c to load. */
#include <sys/sdt.h>

void plugin_fire(long number)
{
    DTRACE_PROBE1(plugin, fired, number);
}
