package jmhstat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collection;
import java.util.Collections;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.ScalarResult;
import org.openjdk.jmh.runner.IterationType;

/**
 * Reports a fork's peak resident size as the metric {@code rss.peak}.
 *
 * <p>It asks Linux from inside the fork, right after the last iteration. Asking at the JVM's exit would
 * also count what NMT allocates to print its statistics.
 */
public final class PeakMemory implements InternalProfiler {
    private int measuredIterations;

    @Override
    public String getDescription() {
        return "The peak resident size of the fork";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        if (iteration.getType() == IterationType.MEASUREMENT) {
            measuredIterations++;
        }
    }

    @Override
    @SuppressWarnings("rawtypes") // JMH's interface declares the raw type.
    public Collection<? extends Result> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        if (iteration.getType() == IterationType.WARMUP || measuredIterations < iteration.getCount()) {
            return Collections.<Result>emptyList();
        }
        return Collections.singletonList(new ScalarResult("rss.peak", peakBytes(), "B", AggregationPolicy.MAX));
    }

    private static long peakBytes() {
        try {
            for (String line : Files.readAllLines(Paths.get("/proc/self/status"), StandardCharsets.ISO_8859_1)) {
                if (line.startsWith("VmHWM:")) {
                    return 1024 * Long.parseLong(line.replaceAll("[^0-9]", ""));
                }
            }
            throw new IOException("it has no line VmHWM");
        } catch (IOException cause) {
            throw new IllegalStateException("cannot read the peak resident size from /proc/self/status", cause);
        }
    }
}
