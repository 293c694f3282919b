#include "jvm/facts.h"

#include "common/spool_writer.h"
#include "jvm/vm_structs.h"

static void send(const char *name, int64_t value)
{
    struct scratch body = {0};
    scratch_add(&body, &(struct spool_fact){(uint64_t)value}, sizeof(struct spool_fact));
    scratch_add_string(&body, name);
    spool_send(SPOOL_FACT, spool_now(), &body);
}

void facts_send(void)
{
    static const char *const flags[] = {
        "UseCompressedOops", "UseCompressedClassPointers", "UseCompactObjectHeaders", "UseG1GC", "UseZGC",
        "UseShenandoahGC"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        const bool *flag = vm_flag(flags[i]);
        if (flag)
            send(flags[i], *flag);
    }
    struct vm_field buffer = vm_field("Thread", "_tlab"), top = vm_field("ThreadLocalAllocBuffer", "_top");
    if (buffer.exists && top.exists)
        send("Thread::_tlab._top", (int64_t)(buffer.offset + top.offset));
    vm_visit_constants("Deoptimization::Reason_", send);
}
