package jmhstat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.IterationType;

/**
 * Makes a fork wait for its turn before each iteration.
 *
 * <p>JMH calls a profiler inside the fork and outside the timed region, which is all that this needs
 * from it. It profiles nothing. The other end, and the lines that pass between the two, are described in
 * {@code src/measure/turns/channel.rs}. It is compiled on the user's machine, so it keeps to Java 7.
 */
public final class TurnTaker implements InternalProfiler {
    /** The exit code of a fork whose jmhstat has gone away. */
    private static final int ABANDONED = 86;

    /** The answer that gives a turn, and ends the warm-up or the measurement as soon as may be. */
    private static final int ENOUGH = '!';

    private InputStream fromJmhstat;
    private OutputStream toJmhstat;
    private Activity activity;
    private int warmupIterations;
    private int measuredIterations;

    @Override
    public String getDescription() {
        return "Lets the forks of jmhstat's sides take turns";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        try {
            if (toJmhstat == null) {
                connect(benchmark);
            }
            send("ready " + nextTurn(iteration));
            int answer = fromJmhstat.read();
            if (answer < 0) {
                Runtime.getRuntime().halt(ABANDONED);
            } else if (answer == ENOUGH) {
                // JMH has already decided whether this iteration tears down, so a measurement needs one more.
                endAfter(iteration, measuredIterations == 0 ? warmupIterations : measuredIterations + 1);
            }
        } catch (IOException lost) {
            Runtime.getRuntime().halt(ABANDONED);
        }
    }

    @Override
    @SuppressWarnings("rawtypes") // JMH's interface declares the raw type.
    public Collection<? extends Result> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        // An iteration that threw has no counts.
        long operations = result.getMetadata() == null ? 0 : result.getMetadata().getMeasuredOps();
        double calls = (double) operations * iteration.getBatchSize() / benchmark.getOpsPerInvocation();
        try {
            double timed = timedNanoseconds(benchmark, result, operations);
            send("took " + calls + " " + timed + " " + activity.sinceLastTurn());
        } catch (IOException lost) {
            Runtime.getRuntime().halt(ABANDONED);
        }
        return Collections.<Result>emptyList();
    }

    /** For how long JMH's clock ran, as far as the score tells it, or else 0. */
    private static double timedNanoseconds(BenchmarkParams benchmark, IterationResult result, long operations) {
        if (operations == 0 || result.getRawPrimaryResults().isEmpty()) {
            return 0;
        }
        double unit = benchmark.getTimeUnit().toNanos(1);
        switch (benchmark.getMode()) {
            case Throughput:
                return unit * operations / result.getPrimaryResult().getScore();
            case AverageTime:
            case SampleTime:
                return unit * operations * result.getPrimaryResult().getScore();
            default:
                return 0;
        }
    }

    private String nextTurn(IterationParams iteration) {
        if (iteration.getType() == IterationType.WARMUP) {
            warmupIterations++;
            return "warmup";
        }
        measuredIterations++;
        return measuredIterations == iteration.getCount() ? "last" : "measurement";
    }

    /** JMH reads the count anew before each iteration. Where it cannot be lowered, the phase runs to its end. */
    private static void endAfter(IterationParams phase, int iterations) {
        for (Class<?> type = phase.getClass(); type != null; type = type.getSuperclass()) {
            try {
                Field count = type.getDeclaredField("count");
                count.setAccessible(true);
                count.setInt(phase, Math.min(iterations, phase.getCount()));
                return;
            } catch (ReflectiveOperationException | RuntimeException notHere) {
                // JMH pads its fields with a chain of superclasses, and the next may have it.
            }
        }
    }

    private void connect(BenchmarkParams benchmark) throws IOException {
        int port = Integer.parseInt(System.getenv("JMHSTAT_PORT"));
        // The socket stays open until the JVM ends, which is how jmhstat learns that it has.
        Socket socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
        socket.setTcpNoDelay(true);
        fromJmhstat = socket.getInputStream();
        toJmhstat = socket.getOutputStream();
        send(System.getenv("JMHSTAT_SECRET"));
        // Only Linux has this link, and only there is it of any use.
        send("thread " + new File("/proc/thread-self").getCanonicalPath());
        for (String feature : features(benchmark)) {
            send("has " + feature);
        }
        activity = new Activity();
    }

    private void send(String line) throws IOException {
        toJmhstat.write((line + "\n").getBytes(StandardCharsets.US_ASCII));
    }

    /** What the benchmark has that bears on taking turns. */
    private static Set<String> features(BenchmarkParams benchmark) {
        Set<String> features = new LinkedHashSet<>();
        if (benchmark.getThreads() > 1) {
            features.add("threads");
        }
        try {
            ClassLoader loader = TurnTaker.class.getClassLoader();
            String method = benchmark.generatedBenchmark();
            Class<?> generated = Class.forName(method.substring(0, method.lastIndexOf('.')), false, loader);
            // JMH generates a method for each state, which returns a subclass of it.
            for (Method initializer : generated.getDeclaredMethods()) {
                for (Class<?> type = initializer.getReturnType(); type != null; type = type.getSuperclass()) {
                    addFeatures(type, features);
                }
            }
        } catch (ClassNotFoundException | LinkageError unknown) {
            // Whole iterations are right for every state.
            features.add("fixtures Iteration");
        }
        return features;
    }

    private static void addFeatures(Class<?> state, Set<String> features) {
        if (state.isAnnotationPresent(AuxCounters.class)) {
            features.add("counters");
        }
        for (Method method : state.getDeclaredMethods()) {
            Setup setup = method.getAnnotation(Setup.class);
            if (setup != null && setup.value() != Level.Trial) {
                features.add("fixtures " + setup.value());
            }
            TearDown tearDown = method.getAnnotation(TearDown.class);
            if (tearDown != null && tearDown.value() != Level.Trial) {
                features.add("fixtures " + tearDown.value());
            }
        }
    }
}
