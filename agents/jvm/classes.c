#include "jvm/classes.h"

#include "common/table.h"
#include "jvm/class_layout.h"
#include "jvm/class_version.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct known_class {
    jweak handle;
    struct known_class *namesake; /* This is a class of the same name from another class loader. */
    struct constant_pool *pool;
    jint pool_version; /* The pool is from this version of the class. */
    bool has_pool, is_sent, is_lambda;
};

enum { NAMESAKE_LIMIT = 8, WAITING_LIMIT = 1 << 20 };

static pthread_mutex_t waiting_lock = PTHREAD_MUTEX_INITIALIZER;
static struct scratch waiting; /* This holds a jweak for each class that is prepared, and not yet in `by_name`. */
static struct table by_name;
static struct scratch outdated_pools; /* Methods may point to these until the next trim. */

void JNICALL classes_on_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass prepared)
{
    jweak handle = (*jni)->NewWeakGlobalRef(jni, prepared);
    pthread_mutex_lock(&waiting_lock);
    size_t size = waiting.size;
    if (handle && size < WAITING_LIMIT)
        scratch_add(&waiting, &handle, sizeof(jweak));
    bool is_kept = waiting.size > size;
    pthread_mutex_unlock(&waiting_lock);
    if (!is_kept)
        (*jni)->DeleteWeakGlobalRef(jni, handle);
}

void classes_remember_loaded(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count;
    jclass *loaded;
    if (!jni || (*jvmti)->GetLoadedClasses(jvmti, &count, &loaded))
        return;
    /* Without this, -Xcheck:jni would warn of all these references. */
    if ((*jni)->EnsureLocalCapacity(jni, count))
        (*jni)->ExceptionClear(jni);
    for (jint i = 0; i < count; i++) {
        classes_on_prepare(jvmti, jni, NULL, loaded[i]);
        (*jni)->DeleteLocalRef(jni, loaded[i]);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)loaded);
}

/* The key is the same for "a.B" and "a/B". */
static uintptr_t key_of(const char *name, size_t length)
{
    uintptr_t key = 0;
    for (size_t i = 0; i < length; i++)
        key = key * 1000003 + (uint8_t)(name[i] == '/' ? '.' : name[i]);
    return key | 1;
}

/* Asking for the pool of a VM-anonymous class can crash JDK 8 (JDK-8008678). Its name ends in a slash and a number. */
static bool is_anonymous(const char *signature)
{
    const char *slash = strrchr(signature, '/');
    return slash && (slash[1] == '-' || (slash[1] >= '0' && slash[1] <= '9'));
}

/* Finds or adds a class. Returns NULL for an array class, and for one of too many with its name. */
static struct known_class *known_class_of(jvmtiEnv *jvmti, JNIEnv *jni, jclass handle)
{
    char *signature;
    if ((*jvmti)->GetClassSignature(jvmti, handle, &signature, NULL))
        return NULL;
    uintptr_t key = *signature == 'L' ? key_of(signature + 1, strlen(signature) - 2) : 0;
    bool may_crash = is_anonymous(signature), is_lambda = strstr(signature, "$$Lambda");
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    struct known_class *first = key ? (struct known_class *)table_get(&by_name, key) : NULL;
    int namesakes = 0;
    for (struct known_class *known = first; known; known = known->namesake, namesakes++)
        if ((*jni)->IsSameObject(jni, known->handle, handle))
            return known;
    struct known_class *added = key && namesakes < NAMESAKE_LIMIT ? malloc(sizeof *added) : NULL;
    if (!added || !table_set(&by_name, key, (uintptr_t)added)) {
        free(added);
        return NULL;
    }
    *added = (struct known_class){.handle = (*jni)->NewWeakGlobalRef(jni, handle),
                                  .namesake = first,
                                  .has_pool = may_crash,
                                  .is_lambda = is_lambda};
    return added;
}

static void send_with_superclasses(jvmtiEnv *jvmti, JNIEnv *jni, struct known_class *known)
{
    while (known && !known->is_sent) {
        jclass alive = (*jni)->NewLocalRef(jni, known->handle);
        jclass super = alive ? (*jni)->GetSuperclass(jni, alive) : NULL;
        known->is_sent = !alive || class_layout_send(jvmti, alive, super);
        known = super ? known_class_of(jvmti, jni, super) : NULL;
        (*jni)->DeleteLocalRef(jni, super);
        (*jni)->DeleteLocalRef(jni, alive);
    }
}

/* No bytecode names a lambda's class where it is made, so each is sent unasked. */
static void take_waiting(jvmtiEnv *jvmti, JNIEnv *jni, bool keep)
{
    pthread_mutex_lock(&waiting_lock);
    struct scratch taken = waiting;
    waiting = (struct scratch){0};
    pthread_mutex_unlock(&waiting_lock);
    for (size_t i = 0; i < taken.size / sizeof(jweak); i++) {
        jweak handle = ((jweak *)taken.data)[i];
        jclass alive = keep ? (*jni)->NewLocalRef(jni, handle) : NULL;
        struct known_class *known = alive ? known_class_of(jvmti, jni, alive) : NULL;
        if (known && known->is_lambda)
            send_with_superclasses(jvmti, jni, known);
        (*jni)->DeleteLocalRef(jni, alive);
        (*jni)->DeleteWeakGlobalRef(jni, handle);
    }
    scratch_free(&taken);
}

const struct constant_pool *classes_find_pool(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method)
{
    jclass owner;
    if (!jni || (*jvmti)->GetMethodDeclaringClass(jvmti, method, &owner))
        return NULL;
    struct known_class *known = known_class_of(jvmti, jni, owner);
    jint version = class_version_of(jni, owner);
    if (known && known->pool && known->pool_version != version) {
        scratch_add(&outdated_pools, &known->pool, sizeof(struct constant_pool *));
        known->has_pool = false;
    }
    if (known && !known->has_pool) {
        known->pool_version = version;
        known->pool = constant_pool_new(jvmti, owner);
        known->has_pool = true;
    }
    (*jni)->DeleteLocalRef(jni, owner);
    return known ? known->pool : NULL;
}

void classes_send_layout(jvmtiEnv *jvmti, JNIEnv *jni, const char *name, size_t length)
{
    if (!jni)
        return;
    take_waiting(jvmti, jni, true);
    for (struct known_class *known = (struct known_class *)table_get(&by_name, key_of(name, length)); known;
         known = known->namesake)
        send_with_superclasses(jvmti, jni, known);
}

void classes_send_layouts_in(jvmtiEnv *jvmti, JNIEnv *jni, const char *descriptor)
{
    for (const char *end; (descriptor = strchr(descriptor, 'L')) && (end = strchr(descriptor, ';')); descriptor = end)
        classes_send_layout(jvmti, jni, descriptor + 1, (size_t)(end - descriptor - 1));
}

static struct known_class *trim_namesakes(jvmtiEnv *jvmti, JNIEnv *jni, struct known_class *known, bool everything)
{
    struct known_class *kept = NULL;
    for (struct known_class *next; known; known = next) {
        next = known->namesake;
        known->has_pool &= !known->pool;
        constant_pool_free(jvmti, known->pool);
        known->pool = NULL;
        if (everything || (*jni)->IsSameObject(jni, known->handle, NULL)) {
            (*jni)->DeleteWeakGlobalRef(jni, known->handle);
            free(known);
        } else {
            known->namesake = kept;
            kept = known;
        }
    }
    return kept;
}

void classes_trim(jvmtiEnv *jvmti, JNIEnv *jni, bool everything)
{
    if (!jni)
        return;
    take_waiting(jvmti, jni, !everything);
    for (size_t i = 0; i < outdated_pools.size / sizeof(struct constant_pool *); i++)
        constant_pool_free(jvmti, ((struct constant_pool **)outdated_pools.data)[i]);
    scratch_free(&outdated_pools);
    outdated_pools = (struct scratch){0};
    struct table alive = {0};
    for (size_t i = 0; i < by_name.capacity; i++) {
        struct known_class *kept = trim_namesakes(jvmti, jni, (struct known_class *)by_name.slots[i].value, everything);
        if (kept && !table_set(&alive, by_name.slots[i].key, (uintptr_t)kept))
            trim_namesakes(jvmti, jni, kept, true);
    }
    table_free(&by_name);
    by_name = alive;
}
