package shop;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.openjdk.jmh.infra.Blackhole;

/** Work that is the same on both sides, and so must never be named as a cause. */
final class Bystanders {
    private final int[] prices = new Random(1).ints(400).toArray();
    private final List<String> names =
            new Random(2).ints(300).mapToObj(Integer::toHexString).collect(Collectors.toList());
    private final Map<String, Integer> index = new HashMap<>();

    Bystanders() {
        names.forEach(name -> index.put(name, name.length()));
    }

    void work(Blackhole sink) {
        sink.consume(rank());
        sink.consume(lookUp());
        sink.consume(label());
        sink.consume(mix());
    }

    private int[] rank() {
        int[] ranked = prices.clone();
        Arrays.sort(ranked);
        return ranked;
    }

    private int lookUp() {
        int total = 0;
        for (String name : names) {
            total += index.get(name);
        }
        return total;
    }

    private String label() {
        StringBuilder label = new StringBuilder();
        for (int item = 0; item < 100; item++) {
            label.append(prices[item]).append(',');
        }
        return label.toString();
    }

    private long mix() {
        long state = 1;
        for (int round = 0; round < 4; round++) {
            for (int price : prices) {
                state = (state ^ price ^ (state >>> 29)) * 0x9E3779B97F4A7C15L;
            }
        }
        return state;
    }
}
