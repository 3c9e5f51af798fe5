package dev.per4j.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.per4j.cluster.ClusterEvent.Kind;
import dev.per4j.cluster.Message.Draw;
import dev.per4j.cluster.Message.Drawn;
import dev.per4j.cluster.Message.Insert;
import dev.per4j.cluster.Message.Poll;
import dev.per4j.cluster.Message.Probe;
import dev.per4j.cluster.Message.Refused;
import dev.per4j.cluster.Message.Status;
import dev.per4j.cluster.Message.Update;
import dev.per4j.internal.Checks;
import dev.per4j.replay.Lease;
import dev.per4j.replay.ReplayBuffer;
import dev.per4j.replay.internal.wire.ShardCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A shard's behaviour. Pekko runs it on any of its threads, so it leases its buffer each time. */
final class Shard extends Member {
  private static final long STATUS_NANOS = MILLISECONDS.toNanos(10);

  /** After how many failure timeouts a silent sink's episode is ended. */
  private static final int SINK_TIMEOUTS = 3;

  /** What a shard has once a learner has told it the job. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared as a whole.
  private record Ready(byte[] settings, ShardCodec codec, ReplayBuffer buffer, Inserts inserts) {}

  private final long id = new SecureRandom().nextLong();
  private final @Nullable Path checkpoint;
  private final LongUnaryOperator workBeforeSave;
  private @Nullable ReplayBuffer buffer;
  private @Nullable Ready ready;
  private @Nullable String failure;
  private ByteBuffer drawn = ByteBuffer.allocate(0);
  private boolean unsaved;
  private long readyAt;
  private long savedAt;
  private long statusAt;
  private long joinedAt;

  /**
   * Takes over a buffer from a checkpoint, if there was one.
   *
   * @param workBeforeSave from the nanoseconds of work that are saved, to those until the next save
   */
  Shard(
      NodeOptions options,
      @Nullable ReplayBuffer restored,
      @Nullable Path checkpoint,
      LongUnaryOperator workBeforeSave) {
    super(options, Role.SHARD);
    this.checkpoint = checkpoint;
    this.workBeforeSave = workBeforeSave;
    savedAt = options.now();
    statusAt = savedAt;
    buffer = restored;
    if (restored != null) {
      restored.endEpisodes(); // Their streams died with the process.
      restored.release();
    }
  }

  @Override
  synchronized boolean handle(Message message, Peer sender) {
    if (message instanceof Poll poll) {
      if (heard(poll.job(), sender)) {
        joinedAt = options.now();
      }
      if (!adopt(poll.job().settings(), sender)) {
        return true;
      }
    }
    if (ready == null) {
      return false;
    }
    try (Lease lease = ready.buffer().lease()) {
      return serve(ready, message, sender);
    }
  }

  @Override
  synchronized void work(long now) {
    if (ready == null) {
      return;
    }
    try (Lease lease = ready.buffer().lease()) {
      // While this shard was away, its sinks could not be heard.
      if (learner != null && now - joinedAt > SINK_TIMEOUTS * timeoutNanos) {
        ready.inserts().endSilentSince(now - SINK_TIMEOUTS * timeoutNanos);
      }
      if (unsaved && now - savedAt >= workBeforeSave.applyAsLong(savedAt - readyAt)) {
        save(ready.buffer());
      }
    } catch (IOException e) {
      options.say(Kind.PROBLEM, "cannot save " + checkpoint + ", and goes on without: " + e);
    }
  }

  /** Stores what the rate limit held back and saves, once no more messages come. */
  synchronized void saveLast() throws IOException {
    if (ready != null && checkpoint != null) {
      try (Lease lease = ready.buffer().lease()) {
        long before = ready.inserts().inserted();
        ready.inserts().allow(Long.MAX_VALUE);
        if (unsaved || ready.inserts().inserted() > before) {
          save(ready.buffer());
        }
      }
    }
  }

  synchronized void checkNotFailed() {
    if (failure != null) {
      throw new IllegalStateException(failure);
    }
  }

  private void save(ReplayBuffer buffer) throws IOException {
    try {
      if (checkpoint != null) {
        buffer.save(checkpoint);
      }
      unsaved = false;
    } finally {
      savedAt = options.now();
    }
  }

  /**
   * Builds the buffer, or checks the one that is there. A job that does not fit leaves it be.
   * Returns false if there can be no buffer.
   */
  private boolean adopt(byte[] settings, Peer learner) {
    if (failure != null || (ready != null && Arrays.equals(settings, ready.settings()))) {
      return failure == null;
    }
    ShardCodec codec = ShardCodec.of(settings);
    if (buffer == null) {
      try {
        buffer = codec.newBuffer();
      } catch (IllegalArgumentException heapTooSmall) {
        failure = heapTooSmall.getMessage() + ", or give each shard a smaller capacity";
        options.say(Kind.PROBLEM, "this shard leaves: " + failure);
        learner.send(new Refused(0, failure));
        end();
        return false;
      }
    }
    codec.checkFits(buffer);
    if (ready == null) {
      readyAt = options.now();
    }
    ready =
        new Ready(
            settings, codec, buffer, ready == null ? new Inserts(buffer, codec) : ready.inserts());
    return true;
  }

  private boolean serve(Ready ready, Message message, Peer sender) {
    Inserts inserts = ready.inserts();
    long before = inserts.inserted();
    if (message instanceof Insert insert) {
      inserts.receive(insert, sender, options.now());
      Peer known = learner;
      boolean due = inserts.isAtLimit() || options.now() - statusAt > STATUS_NANOS;
      if (known != null && due && inserts.inserted() > before) {
        known.send(status(ready, 0));
      }
    } else if (message instanceof Draw draw) {
      inserts.allow(draw.insertLimit());
      ByteBuffer rows = draw(ready, draw.points());
      sender.send(new Drawn(status(ready, draw.id()), rows));
    } else if (message instanceof Update update) {
      unsaved |= ready.buffer().updatePriorities(update.keys(), update.errors()) > 0;
    } else if (message instanceof Poll poll) {
      inserts.allow(poll.insertLimit());
      sender.send(status(ready, poll.lastDraw()));
    } else if (message instanceof Probe probe) {
      inserts.receive(probe, sender, options.now());
    } else {
      return false;
    }
    unsaved |= inserts.inserted() > before;
    return true;
  }

  private ByteBuffer draw(Ready ready, double[] points) {
    Checks.between("the rows of a draw", points.length, 1, Prefetcher.rowsPerDraw(ready.codec()));
    int bytes = (int) (points.length * ready.codec().drawnBytes());
    if (drawn.capacity() < bytes) {
      drawn = ByteBuffer.allocate(bytes);
    }
    drawn.clear();
    if (ShardCodec.mass(ready.buffer()) > 0) {
      ready.codec().draw(ready.buffer(), points, drawn);
    }
    return drawn.flip();
  }

  private Status status(Ready ready, long lastDraw) {
    statusAt = options.now();
    ReplayBuffer buffer = ready.buffer();
    return new Status(
        id,
        ShardCodec.mass(buffer),
        buffer.drawable(),
        ready.inserts().inserted(),
        ShardCodec.nextKey(buffer),
        lastDraw);
  }
}
