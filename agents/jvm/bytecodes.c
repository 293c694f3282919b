#include "jvm/bytecodes.h"

#include "jvm/classes.h"

#include <string.h>

struct opcode {
    const char *name;
    bool refers_to_pool;
};

enum { NEW_ARRAY = 188 };

/* The opcodes are from chapter 7 of the Java Virtual Machine Specification. */
static const struct opcode opcodes[UINT8_MAX + 1] = {
    [46] = {.name = "iaload"},
    [47] = {.name = "laload"},
    [48] = {.name = "faload"},
    [49] = {.name = "daload"},
    [50] = {.name = "aaload"},
    [51] = {.name = "baload"},
    [52] = {.name = "caload"},
    [53] = {.name = "saload"},
    [79] = {.name = "iastore"},
    [80] = {.name = "lastore"},
    [81] = {.name = "fastore"},
    [82] = {.name = "dastore"},
    [83] = {.name = "aastore"},
    [84] = {.name = "bastore"},
    [85] = {.name = "castore"},
    [86] = {.name = "sastore"},
    [108] = {.name = "idiv"},
    [109] = {.name = "ldiv"},
    [112] = {.name = "irem"},
    [113] = {.name = "lrem"},
    [165] = {.name = "if_acmpeq"},
    [166] = {.name = "if_acmpne"},
    [178] = {.name = "getstatic", .refers_to_pool = true},
    [179] = {.name = "putstatic", .refers_to_pool = true},
    [180] = {.name = "getfield", .refers_to_pool = true},
    [181] = {.name = "putfield", .refers_to_pool = true},
    [182] = {.name = "invokevirtual", .refers_to_pool = true},
    [183] = {.name = "invokespecial", .refers_to_pool = true},
    [184] = {.name = "invokestatic", .refers_to_pool = true},
    [185] = {.name = "invokeinterface", .refers_to_pool = true},
    [186] = {.name = "invokedynamic"},
    [187] = {.name = "new", .refers_to_pool = true},
    [NEW_ARRAY] = {.name = "newarray"},
    [189] = {.name = "anewarray", .refers_to_pool = true},
    [190] = {.name = "arraylength"},
    [191] = {.name = "athrow"},
    [192] = {.name = "checkcast", .refers_to_pool = true},
    [193] = {.name = "instanceof", .refers_to_pool = true},
    [194] = {.name = "monitorenter"},
    [195] = {.name = "monitorexit"},
    [197] = {.name = "multianewarray", .refers_to_pool = true},
    [198] = {.name = "ifnull"},
    [199] = {.name = "ifnonnull"},
};

/* The operand of a newarray counts from 4. */
static const char *element_type_of(const struct method *method, jint bci)
{
    static const char *const types[] = {"boolean", "char", "float", "double", "byte", "short", "int", "long"};
    size_t index = bci + 1 < method->size ? (size_t)method->bytecodes[bci + 1] - 4 : SIZE_MAX;
    return index < sizeof types / sizeof *types ? types[index] : "";
}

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
    line_encoder_add_bytecode(lines, opcode->name, opcode == &opcodes[NEW_ARRAY] ? element_type_of(method, bci) : text);
    send_layouts_for(jvmti, jni, method, text);
    scratch_free(&detail);
}
