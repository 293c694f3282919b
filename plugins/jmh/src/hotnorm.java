import hotasmjmh.NormProfiler;
import org.openjdk.jmh.profile.ProfilerException;

/** JMH knows a third-party profiler only by its class name, so this name and no package give "-prof hotnorm". */
public final class hotnorm extends NormProfiler {
    /** Only for JMH's discovery, which an exception here would break for every profiler. */
    public hotnorm() {
    }

    public hotnorm(String options) throws ProfilerException {
        configure(options);
    }
}
