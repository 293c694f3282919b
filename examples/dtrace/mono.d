/*
 * Mono's GC pauses and compile times, from the provider of hotasm's module. Ctrl-C prints them.
 *
 *     LD_LIBRARY_PATH=$HOTASM/lib/hotasm mono --profile=hotasm App.exe &
 *     sudo dtrace -s mono.d $!
 *
 * On macOS the variable is DYLD_LIBRARY_PATH.
 *
 * The pid is an argument, and not -p: that makes DTrace for Linux set a breakpoint, of which Mono dies as it exits.
 */
#pragma D option quiet
#pragma D option strsize=128

self uint64_t stopped_at;
self int depth;
/* A compilation can run a static constructor, and so hold others. */
self uint64_t began_at[int];

dtrace:::BEGIN
{ printf("Tracing Mono %d.\n", $1); }

/* A concurrent collection begins and ends in different pauses, so gc-begin and gc-end do not bound one. */
mono$1:::gc-world-stop-begin
{ self->stopped_at = timestamp; }

mono$1:::gc-world-restart-end
/self->stopped_at/
{
	this->took = (timestamp - self->stopped_at) / 1000;
	this->heap = arg0 ? "major" : "nursery";
	@pauses[this->heap] = count();
	@paused[this->heap] = sum(this->took);
	@longest[this->heap] = max(this->took);
	@spread = quantize(this->took);
	self->stopped_at = 0;
}

mono$1:::method-compile-begin
{
	self->depth++;
	self->began_at[self->depth] = timestamp;
}

mono$1:::method-compile-end
/self->depth/
{
	this->took = (timestamp - self->began_at[self->depth]) / 1000;
	self->began_at[self->depth] = 0;
	self->depth--;
	@compiles[arg3 ? "compiled" : "failed"] = count();
	@compiling[copyinstr(arg0), copyinstr(arg1)] = sum(this->took);
}

dtrace:::END
{
	printf("\n%-10s %8s %12s %12s\n", "GC pauses", "count", "total us", "longest us");
	printa("%-10s %@8d %@12d %@12d\n", @pauses, @paused, @longest);
	printf("\nPauses, in microseconds:");
	printa(@spread);
	printa("%-10s %@8d methods\n", @compiles);
	printf("\nThe slowest to compile, in microseconds, with what each compiled in turn:\n");
	trunc(@compiling, 20);
	printa("%@10d  %s::%s\n", @compiling);
}
