#include "recording/unreached_time.h"

#include "base/text.h"

void unreached_time_describe(struct buffer *out, const struct unreached_time_record *unreached)
{
    const char *programs = unreached->programs && *unreached->programs ? unreached->programs : "short-lived programs";
    buffer_printf(out, " About %s ", text_duration((double)unreached->time).text);
    switch (unreached->cause) {
    case UNREACHED_PRIVILEGED:
        buffer_printf(out,
                      "was in %s. The kernel takes perf events away from a program that is setuid or setgid, has "
                      "file capabilities or may not be read, and from all that it starts. Measure a plain copy of it, "
                      "or attach to it as root.",
                      programs);
        break;
    case UNREACHED_PROCESS:
        buffer_printf(out, "was in %s, which the sampler did not reach.", programs);
        break;
    case UNREACHED_THREADS:
        buffer_printf(out, "was in %s, which the sampler reached only in some threads, or for a part of the time.",
                      programs);
        break;
    default:
        buffer_print(out, "was the kernel's work to end processes and threads, which comes after it has closed their "
                          "perf events. Fewer processes, or less memory in them, would need less.");
    }
}
