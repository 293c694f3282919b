#include "jvm/bytecodes.h"

#include "jvm/classes.h"

#include <string.h>

struct opcode {
    const char *name;
    bool refers_to_pool;
};

/* The opcodes are from chapter 7 of the Java Virtual Machine Specification. */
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

void bytecodes_add(jvmtiEnv *jvmti, JNIEnv *jni, struct method *method, jint bci, struct line_encoder *lines)
{
    if (!method->has_bytecodes && (*jvmti)->GetBytecodes(jvmti, method->id, &method->size, &method->bytecodes))
        method->size = 0;
    method->has_bytecodes = true;
    const struct opcode *opcode = bci >= 0 && bci < method->size ? &opcodes[method->bytecodes[bci]] : NULL;
    if (!opcode || !opcode->name)
        return;
    if (opcode->refers_to_pool && !method->has_pool) {
        method->pool = classes_find_pool(jvmti, jni, method->id);
        method->has_pool = true;
    }
    struct scratch detail = {0};
    if (opcode->refers_to_pool && method->pool && bci + 2 < method->size)
        constant_pool_describe(method->pool, (size_t)method->bytecodes[bci + 1] << 8 | method->bytecodes[bci + 2],
                               &detail);
    if (detail.size)
        scratch_add(&detail, "", 1);
    const char *text = detail.size && !detail.failed ? (const char *)detail.data : "";
    line_encoder_add_bytecode(lines, opcode->name, text);
    send_layouts_for(jvmti, jni, method, text);
    scratch_free(&detail);
}
