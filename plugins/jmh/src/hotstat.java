import hotasmjmh.StatProfiler;
import org.openjdk.jmh.profile.ProfilerException;

/** JMH knows a third-party profiler only by its class name, so this name and no package give "-prof hotstat". */
public final class hotstat extends StatProfiler {
    /** Only for JMH's discovery, which an exception here would break for every profiler. */
    public hotstat() {
    }

    public hotstat(String options) throws ProfilerException {
        configure(options);
    }
}
