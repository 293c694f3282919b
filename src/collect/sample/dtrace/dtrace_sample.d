/* Usage: dtrace -s dtrace_sample.d PID. hotasm fills in the clock, the supervisor and the rate. */
#pragma D option quiet
#pragma D option bufsize=8m
#pragma D option aggsize=8m
#pragma D option switchrate=50hz
#pragma D option statusrate=10hz

inline uint64_t now = timestamp;
inline int supervisor = -1;

/* On Linux, progenyof() follows threads, and so misses what any but the first thread starts. */
inline int wanted = (pid == $1 || ppid == $1 || progenyof($1)) && pid != $pid;

dtrace:::BEGIN
{ printf("READY %d %d\n", now, walltimestamp); }

/* This collects the kernel's names. The consumer resolves %a, whereas func() would fault under SIP. */
profile:::profile-997
/arg0 != 0 && wanted/
{ @k[arg0, arg0] = count(); }

/* This records only integers, because an action that faults discards its whole clause's record. */
profile:::profile-997
/wanted/
{ printf("S %d %d %d %x %x\n", now, pid, tid, arg0, arg1); }

/* The supervisor sleeps until it is time to stop. Where it may not signal sudo, it spins until it is seen here. */
profile:::profile-997
/pid == supervisor/
{ exit(0); }

/* These lines pair the two clocks. Writing them also ends a dtrace that has lost its reader. */
profile:::tick-1s
{ printf("T %d %d\n", now, walltimestamp); }

dtrace:::END
{
	printa("K %x %@d %a\n", @k);
	printf("END %d %d\n", now, walltimestamp);
}
