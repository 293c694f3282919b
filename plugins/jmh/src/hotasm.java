import hotasmjmh.AssemblyProfiler;
import org.openjdk.jmh.profile.ProfilerException;

/** JMH knows a third-party profiler only by its class name, so this name and no package give "-prof hotasm". */
public final class hotasm extends AssemblyProfiler {
    /** Only for JMH's discovery, which an exception here would break for every profiler. */
    public hotasm() {
    }

    public hotasm(String options) throws ProfilerException {
        configure(options);
    }
}
