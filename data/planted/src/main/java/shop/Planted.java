package shop;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;

/**
 * Each benchmark calls one method of {@link Orders} that {@code -Dplanted=true} slows down. All but
 * {@code onlyMethod} also do the work of {@link Bystanders}, which never changes.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 2, time = 700, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 2, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@Fork(value = 1, jvmArgs = {"-Xms256m", "-Xmx256m"})
public class Planted {
    private final Orders orders = new Orders();
    private final Bystanders bystanders = new Bystanders();

    @Benchmark
    public int newCall(Blackhole sink) {
        bystanders.work(sink);
        return orders.canonical();
    }

    @Benchmark
    public long longerLoop(Blackhole sink) {
        bystanders.work(sink);
        return orders.checksum();
    }

    @Benchmark
    public long onlyMethod() {
        return orders.checksum();
    }

    @Benchmark
    public void moreAllocation(Blackhole sink) {
        bystanders.work(sink);
        orders.receipts(sink);
    }

    @Benchmark
    public long lock(Blackhole sink) {
        bystanders.work(sink);
        return orders.count();
    }

    @Benchmark
    @Threads(2)
    public long contendedLock(Blackhole sink) {
        bystanders.work(sink);
        return orders.audit();
    }

    @Benchmark
    public long lostInlining(Blackhole sink) {
        bystanders.work(sink);
        return orders.discounted();
    }

    @Benchmark
    public int patternCompiled(Blackhole sink) {
        bystanders.work(sink);
        return orders.validate();
    }

    @Benchmark
    public int linearSearch(Blackhole sink) {
        bystanders.work(sink);
        return orders.inStock();
    }

    @Benchmark
    public int exceptions(Blackhole sink) {
        bystanders.work(sink);
        return orders.quantities();
    }
}
