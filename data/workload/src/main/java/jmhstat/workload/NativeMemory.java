package jmhstat.workload;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import sun.misc.Unsafe;

/**
 * The paths that Native Memory Tracking accounts for: HotSpot's own malloc, and threads. One operation
 * handles a batch of blocks, as in a real program. Choose the threads with {@code jmhstat run --threads}.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(value = 5, jvmArgsAppend = {"-Xms128m", "-Xmx128m"})
public class NativeMemory {
    private static final int BATCH = 256;
    private static final Unsafe UNSAFE = unsafe();

    private final long[] blocks = new long[BATCH];
    private long seed = 1;

    @Benchmark
    public void allocateFree() {
        allocate();
        free();
    }

    @Benchmark
    public void allocateReallocateFree() {
        allocate();
        for (int i = 0; i < BATCH; i++) {
            blocks[i] = UNSAFE.reallocateMemory(blocks[i], 2 * size(i));
        }
        free();
    }

    /** A direct buffer lives in a block of native memory, which is freed here without waiting for the collector. */
    @Benchmark
    public void directBuffers() {
        for (int i = 0; i < BATCH; i++) {
            UNSAFE.invokeCleaner(ByteBuffer.allocateDirect((int) size(i)));
        }
    }

    /** NMT records each thread's stack, and the JVM's own structures for it. */
    @Benchmark
    public void startThread() throws InterruptedException {
        Thread thread = new Thread();
        thread.start();
        thread.join();
    }

    /** Touches no native memory: any overhead reported here is the measurement's own. */
    @Benchmark
    public long control() {
        long state = seed;
        for (int i = 0; i < 16 * BATCH; i++) {
            state = (state ^ (state >>> 29)) * 0x9E3779B97F4A7C15L + i;
        }
        seed = state;
        return state;
    }

    private void allocate() {
        for (int i = 0; i < BATCH; i++) {
            blocks[i] = UNSAFE.allocateMemory(size(i));
        }
    }

    private void free() {
        for (long block : blocks) {
            UNSAFE.freeMemory(block);
        }
    }

    private static long size(int index) {
        return 16L + 8L * (index % 8);
    }

    static Unsafe unsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException cause) {
            throw new IllegalStateException("this JVM has no sun.misc.Unsafe", cause);
        }
    }
}
