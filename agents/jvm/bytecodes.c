#include "jvm/bytecodes.h"

#include "jvm/classes.h"

#include <string.h>

struct opcode {
    const char *name;
    bool refers_to_pool;
};

/* The Java Virtual Machine Specification, 7. */
// clang-format off
static const struct opcode opcodes[UINT8_MAX + 1] = {
    [46] = {"iaload"}, {"laload"}, {"faload"}, {"daload"}, {"aaload"}, {"baload"}, {"caload"}, {"saload"},
    [79] = {"iastore"}, {"lastore"}, {"fastore"}, {"dastore"}, {"aastore"}, {"bastore"}, {"castore"}, {"sastore"},
    [108] = {"idiv"}, {"ldiv"},
    [112] = {"irem"}, {"lrem"},
    [165] = {"if_acmpeq"}, {"if_acmpne"},
    [178] = {"getstatic", true}, {"putstatic", true}, {"getfield", true}, {"putfield", true},
    {"invokevirtual", true}, {"invokespecial", true}, {"invokestatic", true}, {"invokeinterface", true},
    {"invokedynamic"}, {"new", true}, {"newarray"}, {"anewarray", true}, {"arraylength"}, {"athrow"},
    {"checkcast", true}, {"instanceof", true}, {"monitorenter"}, {"monitorexit"},
    [197] = {"multianewarray", true}, {"ifnull"}, {"ifnonnull"},
};
// clang-format on

static void send_layouts_for(jvmtiEnv *jvmti, JNIEnv *jni, const struct method *method, const char *detail)
{
    const char *descriptor = *detail == '[' ? NULL : strchr(detail, ';'),
               *end = descriptor ? descriptor : detail + strcspn(detail, ":");
    while (descriptor && end > detail && *end != '.')
        end--;
    /* A hidden class calls itself by a name without its suffix. */
    size_t length = (size_t)(end - detail);
    bool is_own = strncmp(method->name, detail, length) == 0 && method->name[length] == '/';
    if (length)
        classes_send_layout(jvmti, jni, is_own ? method->name : detail, is_own ? strcspn(method->name, ":") : length);
    if (descriptor)
        classes_send_layouts_in(jvmti, jni, descriptor);
}

bool bytecodes_describe(jvmtiEnv *jvmti, JNIEnv *jni, struct method *method, jint bci, struct scratch *out)
{
    if (!method->has_bytecodes && (*jvmti)->GetBytecodes(jvmti, method->id, &method->size, &method->bytecodes))
        method->size = 0;
    method->has_bytecodes = true;
    const struct opcode *opcode = bci >= 0 && bci < method->size ? &opcodes[method->bytecodes[bci]] : NULL;
    if (!opcode || !opcode->name)
        return false;
    scratch_add_string(out, opcode->name);
    if (opcode->refers_to_pool && !method->has_pool) {
        method->pool = classes_find_pool(jvmti, jni, method->id);
        method->has_pool = true;
    }
    size_t detail = out->size;
    if (opcode->refers_to_pool && method->pool && bci + 2 < method->size)
        constant_pool_describe(method->pool, (size_t)method->bytecodes[bci + 1] << 8 | method->bytecodes[bci + 2], out);
    scratch_add(out, "", 1);
    if (!out->failed)
        send_layouts_for(jvmti, jni, method, (const char *)out->data + detail);
    return true;
}
