/*
 * A JVMTI agent that makes a real JVM seem a later release, with one change that its option names. It alters only what
 * the JVM tells others of itself, and so the JVM runs as before.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <jvmti.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct field_entry {
    const char *type, *name, *declared;
    int32_t is_static;
    uint64_t offset;
    void *address;
};

struct type_entry {
    const char *name, *super;
    int32_t is_oop, is_integer, is_unsigned;
    uint64_t size;
};

static const int later_release = 99;
static struct jvmtiInterface_1_ real;
static uintptr_t id_factor;

static struct field_entry *field(const char *type, const char *name)
{
    struct field_entry *entry = *(struct field_entry **)dlsym(RTLD_DEFAULT, "gHotSpotVMStructs");
    while (strcmp(entry->type, type) != 0 || strcmp(entry->name, name) != 0)
        entry++;
    return entry;
}

static struct type_entry *type(const char *name)
{
    struct type_entry *entry = *(struct type_entry **)dlsym(RTLD_DEFAULT, "gHotSpotVMTypes");
    while (strcmp(entry->name, name) != 0)
        entry++;
    return entry;
}

static jfieldID real_id(jfieldID id)
{
    return (uintptr_t)id & 2 ? (jfieldID)((uintptr_t)id / id_factor << 2 | 2) : id;
}

static jvmtiError JNICALL get_fields(jvmtiEnv *jvmti, jclass owner, jint *count, jfieldID **ids)
{
    jvmtiError error = real.GetClassFields(jvmti, owner, count, ids);
    for (jint i = 0; !error && i < *count; i++)
        if ((uintptr_t)(*ids)[i] & 2)
            (*ids)[i] = (jfieldID)(((uintptr_t)(*ids)[i] >> 2) * id_factor | 2);
    return error;
}

static jvmtiError JNICALL get_name(jvmtiEnv *jvmti, jclass owner, jfieldID id, char **name, char **descriptor,
                                   char **generic)
{
    return real.GetFieldName(jvmti, owner, real_id(id), name, descriptor, generic);
}

static jvmtiError JNICALL get_modifiers(jvmtiEnv *jvmti, jclass owner, jfieldID id, jint *modifiers)
{
    return real.GetFieldModifiers(jvmti, owner, real_id(id), modifiers);
}

/* All agents share the table of functions. */
static void change_ids(JavaVM *vm, uintptr_t factor)
{
    jvmtiEnv *jvmti;
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0);
    struct jvmtiInterface_1_ *table = (struct jvmtiInterface_1_ *)*jvmti;
    uintptr_t page = (uintptr_t)table & -(uintptr_t)4096;
    mprotect((void *)page, (uintptr_t)(table + 1) - page, PROT_READ | PROT_WRITE);
    real = *table;
    id_factor = factor;
    table->GetClassFields = get_fields;
    table->GetFieldName = get_name;
    table->GetFieldModifiers = get_modifiers;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *change, void *reserved)
{
    field("Abstract_VM_Version", "_vm_major_version")->address = (void *)&later_release;
    if (strcmp(change, "three-flag-bits") == 0)
        change_ids(vm, 8);
    else if (strcmp(change, "ids-are-no-offsets") == 0)
        change_ids(vm, 12);
    else if (strcmp(change, "blob-header") == 0)
        type("HeapBlock")->size += 8;
    else if (strcmp(change, "renamed-tier") == 0)
        field("nmethod", "_comp_level")->name = "_tier";
    else if (strcmp(change, "codelet-size") == 0)
        field("InterpreterCodelet", "_size")->offset += 4;
    else if (strcmp(change, "renamed-pool") == 0)
        field("ConstMethod", "_constants")->name = "_pool";
    else if (strcmp(change, "moved-lines") == 0)
        type("ConstMethod")->size -= 8;
    else if (strcmp(change, "no-tables") == 0)
        *(void **)dlsym(RTLD_DEFAULT, "gHotSpotVMStructs") = NULL;
    return JNI_OK;
}
