package lab;

import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/**
 * Two changes whose size taking turns could distort. Compare {@code --turn fork} with the default.
 *
 * <p>{@code -Dbytes=N} makes {@code churn} allocate more, and keep it long enough to give a concurrent
 * collector work. {@code -Dmebibytes=N} gives {@code chase} a larger working set, which each turn must
 * first bring back into the caches.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@Fork(jvmArgs = {"-Xms256m", "-Xmx256m"})
public class Effects {
    private static final int BYTES = Integer.getInteger("bytes", 256);
    private static final int LINKS = Integer.getInteger("mebibytes", 4) << 18;

    private final byte[][] recent = new byte[50_000][];
    private final int[] links = new int[LINKS];
    private int next;

    /** Joins all the links into one cycle in a random order, by Sattolo's shuffle. */
    @Setup
    public void link() {
        Random random = new Random(1);
        for (int i = 0; i < LINKS; i++) {
            int other = i == 0 ? 0 : random.nextInt(i);
            links[i] = links[other];
            links[other] = i;
        }
    }

    @Benchmark
    public void churn() {
        next = (next + 1) % recent.length;
        recent[next] = new byte[BYTES];
    }

    @Benchmark
    public int chase() {
        next = links[next];
        return next;
    }
}
