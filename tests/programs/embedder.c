/* Runs Split in a JVM that it loads privately. Usage: embedder LIBJVM OPTION... */
#include <dlfcn.h>
#include <jni.h>

int main(int count, char **words)
{
    JavaVMOption options[8] = {0};
    for (int i = 2; i < count; i++)
        options[i - 2].optionString = words[i];
    jint (*create)(JavaVM **, JNIEnv **, JavaVMInitArgs *) = dlsym(dlopen(words[1], RTLD_NOW), "JNI_CreateJavaVM");
    JavaVM *vm;
    JNIEnv *jni;
    if (create(&vm, &jni, &(JavaVMInitArgs){.version = JNI_VERSION_1_8, .nOptions = count - 2, .options = options}))
        return 1;
    jclass split = (*jni)->FindClass(jni, "Split");
    jobject arguments =
        (*jni)->NewObjectArray(jni, 1, (*jni)->FindClass(jni, "java/lang/String"), (*jni)->NewStringUTF(jni, "0.3"));
    (*jni)->CallStaticVoidMethod(jni, split, (*jni)->GetStaticMethodID(jni, split, "main", "([Ljava/lang/String;)V"),
                                 arguments);
    return (*vm)->DestroyJavaVM(vm);
}
