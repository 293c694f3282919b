/* Loads each library from the same path in turn, deletes it at once as JNI loaders do, runs it and unloads it. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        rename(argv[i], "libplugin.so");
        void *library = dlopen("./libplugin.so", RTLD_NOW);
        unlink("libplugin.so");
        long long (*function)(long long) = dlsym(library, argv[i]);
        printf("truth %s %lld\nat %p\n", argv[i], function(500 * i), (void *)function);
        dlclose(library);
    }
    return 0;
}
