#include "jvm/facts.h"

#include "common/spool_writer.h"
#include "jvm/vm_structs.h"

void facts_send_one(const char *name, int64_t value, const char *text)
{
    struct scratch body = {0};
    scratch_add(&body, &(struct spool_fact){.value = (uint64_t)value}, sizeof(struct spool_fact));
    scratch_add_string(&body, name);
    scratch_add_string(&body, text);
    spool_send(SPOOL_FACT, spool_now(), &body);
}

static void send(const char *name, int64_t value)
{
    facts_send_one(name, value, NULL);
}

/* These paths lead to the source text. */
static void send_paths(jvmtiEnv *jvmti)
{
    static const char *const properties[] = {"java.home", "java.class.path"};
    for (size_t i = 0; i < sizeof properties / sizeof *properties; i++) {
        char *value;
        if ((*jvmti)->GetSystemProperty(jvmti, properties[i], &value))
            continue;
        facts_send_one(properties[i], 0, value);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)value);
    }
}

void facts_send(jvmtiEnv *jvmti)
{
    static const char *const flags[] = {"UseCompressedOops", "UseCompressedClassPointers", "UseCompactObjectHeaders"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        const bool *flag = vm_flag(flags[i]);
        if (flag)
            send(flags[i], *flag);
    }
    struct vm_field buffer = vm_field("Thread", "_tlab"), top = vm_field("ThreadLocalAllocBuffer", "_top");
    if (buffer.exists && top.exists)
        send("Thread::_tlab._top", (int64_t)(buffer.offset + top.offset));
    vm_visit_constants("Deoptimization::Reason_", send);
    send_paths(jvmti);
}
