package jmhstat.workload;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import sun.misc.Unsafe;

/**
 * Shows what Native Memory Tracking costs in memory. It puts a header before every live allocation, so
 * each thread here keeps many small blocks alive, and replaces one of them in each operation.
 *
 * <p>The blocks are never freed, because the JVM reports NMT's own memory only as it exits.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(value = 5, jvmArgsAppend = {"-Xms128m", "-Xmx128m"})
public class LiveBlocks {
    private static final int BLOCKS = 1_000_000;

    /**
     * glibc adds 8 bytes to a block and rounds it up to a multiple of 16. This size leaves 8 bytes to spare,
     * so that a header of 16 bytes costs just that, even with a footer of two.
     */
    private static final long BLOCK_BYTES = 32;

    private static final Unsafe UNSAFE = NativeMemory.unsafe();

    private final long[] blocks = new long[BLOCKS];
    private int oldest;

    @Setup
    public void allocateAll() {
        for (int i = 0; i < BLOCKS; i++) {
            blocks[i] = UNSAFE.allocateMemory(BLOCK_BYTES);
        }
    }

    @Benchmark
    public void replaceOldest() {
        UNSAFE.freeMemory(blocks[oldest]);
        blocks[oldest] = UNSAFE.allocateMemory(BLOCK_BYTES);
        oldest = (oldest + 1) % BLOCKS;
    }
}
