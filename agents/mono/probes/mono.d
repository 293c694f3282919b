/* The names and arguments are those of Mono's own provider, so that scripts for it work here. See docs/mono.md. */
provider mono {
    probe ves__init__begin();
    probe ves__init__end();

    probe method__compile__begin(char *class_name, char *method_name, char *signature);
    probe method__compile__end(char *class_name, char *method_name, char *signature, int success);

    probe gc__begin(int generation);
    probe gc__end(int generation);

    probe gc__world__stop__begin();
    probe gc__world__stop__end();
    probe gc__world__restart__begin(int generation);
    probe gc__world__restart__end(int generation);

    probe gc__finalize__invoke(uintptr_t address, uintptr_t size, char *name_space, char *class_name);
};

/* Without these, a script's "dtrace -x amin=Evolving" and its like would refuse the probes. */
#pragma D attributes Evolving/Evolving/Common provider mono provider
#pragma D attributes Private/Private/Unknown provider mono module
#pragma D attributes Private/Private/Unknown provider mono function
#pragma D attributes Evolving/Evolving/Common provider mono name
#pragma D attributes Evolving/Evolving/Common provider mono args
