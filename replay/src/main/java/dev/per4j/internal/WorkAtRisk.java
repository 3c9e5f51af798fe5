package dev.per4j.internal;

import java.time.Duration;

/** A kill loses at most 10 seconds or a third of the work so far, and never over five minutes. */
public final class WorkAtRisk {
  // Both stay under what is promised, since a loop can save only between its steps.
  private static final long LEAST_NANOS = Duration.ofSeconds(7).toNanos();
  private static final long MOST_NANOS = Duration.ofMinutes(4).toNanos();

  private WorkAtRisk() {}

  /** Returns for how long a loop may go unsaved, once so much of its work is saved. */
  public static long nanosAfter(long savedWorkNanos) {
    return Math.min(Math.max(LEAST_NANOS, savedWorkNanos / 3), MOST_NANOS);
  }
}
