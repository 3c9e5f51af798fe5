package dev.per4j.cluster;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.per4j.internal.Checks;
import dev.per4j.internal.WorkAtRisk;
import dev.per4j.io.LockFile;
import dev.per4j.replay.ReplayBuffer;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.LongUnaryOperator;

/**
 * One buffer of a cluster. It takes its settings from the learner, may start before it, and keeps
 * its rows when the learner restarts or is cut off.
 *
 * <pre>{@code
 * try (ReplayShard shard = ReplayShard.start(options, checkpoint)) {
 *   shard.awaitEnd();
 * }
 * }</pre>
 */
public final class ReplayShard implements AutoCloseable {
  /** What a loaded file counts as. A third of it is about ten times what saving takes. */
  private static final long WORK_NANOS_PER_BYTE = 90;

  private final Shard shard;
  private final Closeable lock;

  private ReplayShard(Shard shard, Closeable lock) throws IOException {
    this.shard = shard;
    this.lock = lock;
    shard.start();
  }

  /**
   * Starts a shard whose rows end with its process. It joins in the background.
   *
   * @throws IOException if it cannot listen
   */
  public static ReplayShard start(NodeOptions options) throws IOException {
    return new ReplayShard(new Shard(options, null, null, work -> Long.MAX_VALUE), () -> {});
  }

  /**
   * Starts a shard from its checkpoint, if that exists. It joins in the background, and saves so
   * often that a kill loses at most 10 seconds or a third of its work so far, and never over five
   * minutes. A file that it starts from counts as 90 seconds of work a gigabyte.
   *
   * @param checkpoint a file of its own, in the format of {@link ReplayBuffer#save}
   * @throws IOException if it cannot listen, or the file is damaged, in use or not writable
   */
  public static ReplayShard start(NodeOptions options, Path checkpoint) throws IOException {
    return start(options, checkpoint, growingIntervals(checkpoint.toFile().length()));
  }

  /**
   * Starts a shard from its checkpoint, if that exists, and saves at a fixed interval.
   *
   * @param checkpoint a file of its own, in the format of {@link ReplayBuffer#save}
   * @param interval the time between two saves, during which the shard does not answer
   * @throws IOException if it cannot listen, or the file is damaged, in use or not writable
   */
  public static ReplayShard start(NodeOptions options, Path checkpoint, Duration interval)
      throws IOException {
    if (interval.isNegative() || interval.isZero()) {
      throw Checks.refusal("the interval", "positive", interval);
    }
    return start(options, checkpoint, work -> NANOSECONDS.convert(interval));
  }

  private static ReplayShard start(
      NodeOptions options, Path checkpoint, LongUnaryOperator workBeforeSave) throws IOException {
    // Two shards would overwrite each other's rows.
    LockFile lock = LockFile.acquire(checkpoint, "shard");
    try {
      ReplayBuffer restored = Files.exists(checkpoint) ? ReplayBuffer.load(checkpoint) : null;
      return new ReplayShard(new Shard(options, restored, checkpoint, workBeforeSave), lock);
    } catch (IOException | RuntimeException | Error e) {
      lock.close();
      throw e;
    }
  }

  static LongUnaryOperator growingIntervals(long savedBytes) {
    return work -> WorkAtRisk.nanosAfter(work + savedBytes * WORK_NANOS_PER_BYTE);
  }

  /**
   * Waits until the learner has called {@link ClusterReplay#finish}, or this shard is closed.
   *
   * @throws IllegalStateException if it left because the job's buffer does not fit in its heap
   */
  public void awaitEnd() throws InterruptedException {
    shard.awaitStop();
    shard.checkNotFailed();
  }

  /** Leaves the job, and saves the checkpoint if there is one. Any thread may call this. */
  @Override
  public void close() throws IOException {
    try (lock) {
      shard.leave();
      shard.saveLast();
    }
  }
}
