package jmhstat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells what a benchmark's threads did in each turn. Those are all the threads that start after this is made.
 *
 * <p>It also holds back what they print until the turn has ended. JMH sends that over a socket, and jmhstat would
 * take it for a write that another fork might read.
 */
final class Activity {
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final long[] threadsOfJvm = threads.getAllThreadIds();
    private final PrintStream[] streams = {System.out, System.err};
    private final ByteArrayOutputStream[] heldBack = {new ByteArrayOutputStream(), new ByteArrayOutputStream()};

    /** For each thread, its time on a core and its number of waits at the end of the last turn. */
    private Map<Long, long[]> totals = new HashMap<>();
    private long threadsStarted = threads.getTotalStartedThreadCount();

    Activity() {
        Arrays.sort(threadsOfJvm);
        System.setOut(new PrintStream(heldBack[0]));
        System.setErr(new PrintStream(heldBack[1]));
    }

    /**
     * Four numbers for the time since the last call: the nanoseconds for which the busiest thread ran, how many
     * threads ran at all, how often they slept or waited, and how many bytes they printed.
     */
    String sinceLastTurn() throws IOException {
        long startedNow = threads.getTotalStartedThreadCount();
        long busiest = 0;
        long active = startedNow - threadsStarted;
        long waits = 0;
        Map<Long, long[]> latest = new HashMap<>();
        for (long id : threads.getAllThreadIds()) {
            ThreadInfo thread = Arrays.binarySearch(threadsOfJvm, id) < 0 ? threads.getThreadInfo(id) : null;
            if (thread == null) {
                continue;
            }
            long[] total = {threads.getThreadCpuTime(id), thread.getWaitedCount() + thread.getBlockedCount()};
            long[] before = totals.containsKey(id) ? totals.get(id) : new long[2];
            busiest = Math.max(busiest, total[0] - before[0]);
            active += totals.containsKey(id) && total[0] > before[0] ? 1 : 0;
            waits += total[1] - before[1];
            latest.put(id, total);
        }
        totals = latest;
        threadsStarted = startedNow;
        return busiest + " " + active + " " + waits + " " + releaseOutput();
    }

    private int releaseOutput() throws IOException {
        int bytes = 0;
        for (int stream = 0; stream < streams.length; stream++) {
            synchronized (heldBack[stream]) {
                if (heldBack[stream].size() > 0) {
                    bytes += heldBack[stream].size();
                    streams[stream].write(heldBack[stream].toByteArray());
                    heldBack[stream].reset();
                }
            }
        }
        return bytes;
    }
}
