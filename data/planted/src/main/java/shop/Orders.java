package shop;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.openjdk.jmh.infra.Blackhole;

/** Each method here becomes slower, in a way of its own, under {@code -Dplanted=true}. */
final class Orders {
    private static final boolean PLANTED = Boolean.getBoolean("planted");
    private static final String SKU_SYNTAX = "[a-z]+-[0-9a-f]+(-[a-z]+)?";
    private static final Pattern SKU = Pattern.compile(SKU_SYNTAX);
    private static final Object AUDIT_LOG = new Object();

    private final int[] amounts = new Random(3).ints(1000, 1, 1000).toArray();
    private final List<String> skus =
            new Random(4).ints(150).mapToObj(id -> "sku-" + Integer.toHexString(id)).collect(Collectors.toList());
    private final Collection<String> stock = PLANTED ? new ArrayList<>(skus) : new HashSet<>(skus);
    private final IntUnaryOperator[] discounts = {
        amount -> amount - 1, amount -> amount >> 1, amount -> amount & ~7, amount -> amount - 5
    };
    private final Object[] counterLocks = {new Object(), new Object(), new Object()};

    /** A new call into the JDK. */
    int canonical() {
        int length = 0;
        for (String sku : skus) {
            length += (PLANTED ? sku.replace("sku-", "item:").replace("item", "it") : sku).length();
        }
        return length;
    }

    /** A longer loop. */
    long checksum() {
        long sum = 1;
        for (int round = 0; round < (PLANTED ? 6 : 2); round++) {
            for (int amount : amounts) {
                sum = (sum ^ amount ^ (sum >>> 31)) * 0xBF58476D1CE4E5B9L;
            }
        }
        return sum;
    }

    /** More allocation. */
    void receipts(Blackhole sink) {
        for (int order = 0; order < 200; order++) {
            long[] receipt = new long[PLANTED ? 40 : 2];
            receipt[0] = amounts[order];
            sink.consume(receipt);
        }
    }

    /** A lock that no other thread wants. */
    long count() {
        long total = 0;
        for (int order = 0; order < amounts.length; order++) {
            if (PLANTED) {
                synchronized (counterLocks[order % counterLocks.length]) {
                    total += amounts[order];
                }
            } else {
                total += amounts[order];
            }
        }
        return total;
    }

    /** A lock that two threads compete for. */
    long audit() {
        long sum = 1;
        synchronized (PLANTED ? AUDIT_LOG : this) {
            for (int round = 0; round < 30; round++) {
                for (int amount : amounts) {
                    sum = (sum ^ amount ^ (sum >>> 27)) * 0x94D049BB133111EBL;
                }
            }
        }
        return sum;
    }

    /** A call with four targets in place of one, which the JIT compiler no longer inlines. */
    long discounted() {
        long total = 0;
        for (int order = 0; order < amounts.length; order++) {
            total += discounts[PLANTED ? order & 3 : 0].applyAsInt(amounts[order]);
        }
        return total;
    }

    /** A pattern that is compiled for each use. */
    int validate() {
        int valid = 0;
        for (String sku : skus.subList(0, 25)) {
            valid += (PLANTED ? Pattern.compile(SKU_SYNTAX) : SKU).matcher(sku).matches() ? 1 : 0;
        }
        return valid;
    }

    /** A list in place of a set. */
    int inStock() {
        int found = 0;
        for (String sku : skus.subList(0, 80)) {
            found += stock.contains(sku) ? 1 : 0;
        }
        return found;
    }

    /** Exceptions in place of a test. */
    int quantities() {
        int total = 0;
        for (String text : new String[] {"12", "none", "7", "many", "few"}) {
            try {
                total += PLANTED || Character.isDigit(text.charAt(0)) ? Integer.parseInt(text) : 0;
            } catch (NumberFormatException notANumber) {
                total--;
            }
        }
        return total;
    }
}
