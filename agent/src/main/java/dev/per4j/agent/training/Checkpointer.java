package dev.per4j.agent.training;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.per4j.internal.WorkAtRisk;
import dev.per4j.io.AtomicFile;
import dev.per4j.io.FormatVersion;
import dev.per4j.io.LockFile;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.apache.commons.io.IOUtils;

/**
 * Keeps a training loop's state in one file, which is replaced atomically: every few seconds, and
 * when the JVM is asked to end. While it is open, no other process can open the same file.
 *
 * <p>Saves get rarer where they would take over 4% of the time, but a kill never loses more than 10
 * seconds or a third of the loop's work so far, whichever is more, nor over five minutes.
 *
 * <p>On Ctrl-C or SIGTERM, the JVM waits until the loop has called {@link #keep} and then {@link
 * #close}. It gives up on a loop that does neither for 30 seconds.
 */
public final class Checkpointer implements AutoCloseable {
  /** Writes a loop's whole state. */
  @FunctionalInterface
  public interface State {
    /** Writes to a buffered stream, and leaves it open. */
    void writeTo(DataOutputStream out) throws IOException;
  }

  static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(3);

  private static final long MAGIC = 0x70657234_6a52554eL; // "per4jRUN"
  private static final int VERSION = 1;
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int WORK_PER_SAVE = 25;

  private final LockFile lock;
  private final long leastNanos;
  private final ShutdownGuard guard = new ShutdownGuard();
  private long savedAt = System.nanoTime();
  private long saveNanos;
  private long savedWorkNanos;

  private Checkpointer(LockFile lock, long leastNanos) {
    this.lock = lock;
    this.leastNanos = leastNanos;
  }

  /** Opens a checkpoint that need not exist yet, to be saved at most every three seconds. */
  public static Checkpointer open(Path file) throws IOException {
    return open(file, DEFAULT_INTERVAL);
  }

  /**
   * Opens a checkpoint that need not exist yet. An empty file beside it carries the lock.
   *
   * @throws IOException if another run has it open
   */
  public static Checkpointer open(Path file, Duration leastInterval) throws IOException {
    long leastNanos = NANOSECONDS.convert(leastInterval);
    return new Checkpointer(LockFile.acquire(file, "run"), leastNanos);
  }

  /** Returns whether there is a checkpoint to go on from. */
  public boolean exists() {
    return Files.exists(lock.file());
  }

  /**
   * Opens the saved state, after checking all of it. The caller closes the stream.
   *
   * @throws IOException if the file is damaged
   */
  public DataInputStream read() throws IOException {
    return read(lock.file());
  }

  static DataInputStream read(Path file) throws IOException {
    long size = Files.size(file);
    try (var raw = new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
      var in = new DataInputStream(raw);
      if (size < HEADER_BYTES + Integer.BYTES || in.readLong() != MAGIC) {
        throw new IOException(file + " is not a checkpoint of a run");
      }
      FormatVersion.check(file, in.readInt(), VERSION);
      IOUtils.skipFully(in, size - HEADER_BYTES - Integer.BYTES);
      int checksum = (int) raw.getChecksum().getValue();
      if (in.readInt() != checksum) {
        throw new IOException(file + " is damaged: its checksum is wrong");
      }
    }
    var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES));
    in.skipNBytes(HEADER_BYTES);
    return in;
  }

  /**
   * Saves if it is time. Call it once a step, where the state is whole.
   *
   * @return false if the JVM is ending; the state is then saved, and the loop should stop
   */
  public boolean keep(State state) throws IOException {
    boolean ending = isEnding();
    if (ending || isDue()) {
      save(state);
    }
    return !ending;
  }

  boolean isEnding() {
    return guard.isEnding();
  }

  boolean isDue() {
    return System.nanoTime() - savedAt
        >= Math.max(leastNanos, workBeforeSave(saveNanos, savedWorkNanos));
  }

  /** The deadline is fixed at each save, so it cannot recede as the state grows. */
  static long workBeforeSave(long saveNanos, long savedWorkNanos) {
    return Math.min(WORK_PER_SAVE * saveNanos, WorkAtRisk.nanosAfter(savedWorkNanos));
  }

  /** Saves now. If that fails, the last checkpoint stays. */
  public void save(State state) throws IOException {
    long start = System.nanoTime();
    guard.setBusy(true);
    try {
      AtomicFile.write(lock.file(), out -> write(state, out));
    } finally {
      guard.setBusy(false);
    }
    savedWorkNanos += saveNanos == 0 ? 0 : start - savedAt; // Start-up is no work.
    savedAt = System.nanoTime();
    saveNanos = savedAt - start;
  }

  private static void write(State state, OutputStream stream) throws IOException {
    var checked = new CheckedOutputStream(stream, new CRC32C());
    var out = new DataOutputStream(new BufferedOutputStream(checked, BUFFER_BYTES));
    out.writeLong(MAGIC);
    out.writeInt(VERSION);
    state.writeTo(out);
    out.flush();
    out.writeInt((int) checked.getChecksum().getValue());
    out.flush();
  }

  /** Releases the file, and lets an ending JVM end. It does not save. */
  @Override
  public void close() throws IOException {
    try (guard) {
      lock.close();
    }
  }
}
