package dev.per4j.cluster;

import static dev.per4j.cluster.Steps.PLACE;
import static dev.per4j.cluster.Steps.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.per4j.cluster.ClusterReplay.ShardInfo;
import dev.per4j.cluster.Endpoint.Role;
import dev.per4j.replay.Batch;
import dev.per4j.replay.EpisodeReport;
import dev.per4j.replay.Field;
import dev.per4j.replay.Outcome;
import dev.per4j.replay.ReplayBuffer;
import dev.per4j.replay.ReplaySink;
import dev.per4j.replay.Row;
import dev.per4j.replay.internal.wire.ShardCodec;
import dev.per4j.sampling.FrequencyAudit;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Nodes in one JVM, which talk through Pekko on loopback. */
@Timeout(600)
class ClusterReplayTest {
  private static final NodeOptions ANY_PORT = NodeOptions.learnerAt("127.0.0.1:0");

  /** Long enough that no node counts as lost on a busy machine. */
  private static final Duration PATIENT = Duration.ofMinutes(1);

  @Test
  void shardsOfVeryDifferentMassAreDrawnAndWeighedAsOneBuffer(@TempDir Path dir) throws Exception {
    // The shards' masses are 4000, 60 and 1, and the lightest has the most rows.
    double[] priorities = {1000, 3000, 10, 20, 30, 0.125, 0.125, 0.25, 0.5, 0};
    int[] firstRows = {0, 2, 5, 10};
    List<ReplayShard> shards = new ArrayList<>();
    try (ClusterReplay replay =
        ClusterReplay.builder(Steps.buffer(100)).failureTimeout(PATIENT).start(ANY_PORT)) {
      for (int s = 0; s < 3; s++) {
        ReplayBuffer buffer = ShardCodec.of(Steps.buffer(100)).newBuffer();
        for (int t = firstRows[s]; t < firstRows[s + 1]; t++) {
          buffer.writer(0).add(Steps.step(buffer.newRow(), s, t).error((float) priorities[t]));
        }
        buffer.save(dir.resolve("shard" + s));
        shards.add(
            ReplayShard.start(
                NodeOptions.learnerAt(replay.address()), dir.resolve("shard" + s), PATIENT));
      }
      await("the shards", () -> replay.shards().size() == 3);
      assertThatIOException()
          .isThrownBy(() -> ReplayShard.start(ANY_PORT, dir.resolve("shard0"), PATIENT))
          .withMessageContaining("another shard is using");
      Batch batch = replay.newBatch(512);
      long[] keys = audit(replay, batch, priorities);

      priorities[1] = 0.5;
      priorities[7] = 500;
      assertThat(replay.updatePriorities(new long[] {keys[1], keys[7]}, new float[] {-0.5f, 500}))
          .isEqualTo(2);
      double total = Arrays.stream(priorities).sum();
      await(
          "the update", () -> replay.shards().stream().mapToDouble(ShardInfo::mass).sum() == total);
      audit(replay, replay.newBatch(333), priorities);

      assertThatIllegalArgumentException()
          .isThrownBy(() -> replay.updatePriorities(new long[2], new float[] {1, Float.NaN}))
          .withMessageContaining("position 1");
      assertThatIOException()
          .isThrownBy(
              () ->
                  ClusterReplay.builder(Steps.buffer(9))
                      .start(NodeOptions.learnerAt(replay.address())))
          .withMessageContaining("cannot listen on " + replay.address());
      replay.finish();
      for (ReplayShard shard : shards) {
        shard.awaitEnd();
      }
    } finally {
      for (ReplayShard shard : shards) {
        shard.close();
      }
    }
    assertThat(ReplayBuffer.load(dir.resolve("shard2")).priority(2)).hasValue(500);
  }

  @Test
  void aShardWhoseBufferCannotFitLeavesAndTellsBothEndsWhy() throws Exception {
    List<String> heard = new CopyOnWriteArrayList<>();
    var petabyte = ReplayBuffer.builder(1 << 30).observation(Field.bytes("large", 1 << 19));
    try (ClusterReplay replay =
            ClusterReplay.builder(petabyte)
                .failureTimeout(PATIENT)
                .start(ANY_PORT.onEvent(event -> heard.add(event.message())));
        ReplayShard shard = ReplayShard.start(quiet(replay))) {
      assertThatIllegalStateException()
          .isThrownBy(shard::awaitEnd)
          .withMessageContainingAll("capacity 1073741824", "-Xmx", "a smaller capacity");
      await("the learner's event", () -> heard.stream().anyMatch(event -> event.contains("-Xmx")));
    }
  }

  /** Checks frequencies, probabilities and weights, and returns each row's key. */
  private static long[] audit(ClusterReplay replay, Batch batch, double[] priorities) {
    double total = Arrays.stream(priorities).sum();
    long[] counts = new long[priorities.length];
    long[] keys = new long[priorities.length];
    double worst = 0;
    for (int round = 0; round < 600; round++) {
      replay.sample(batch, 0.5);
      double least = Arrays.stream(batch.probabilities()).min().orElseThrow();
      for (int i = 0; i < batch.size(); i++) {
        int t = batch.get(PLACE)[2 * i + 1];
        counts[t]++;
        keys[t] = batch.keys()[i];
        double probability = priorities[t] / total;
        worst = Math.max(worst, Math.abs(batch.probabilities()[i] / probability - 1));
        worst = Math.max(worst, Math.abs(batch.weights()[i] / Math.sqrt(least / probability) - 1));
      }
    }
    assertThat(worst).isCloseTo(0, within(1e-5));
    FrequencyAudit.expecting(priorities).check(counts).assertPassed();
    return keys;
  }

  @Test
  void batchesRowsAndNetworksLargerThanAFrameArriveWholeAndNonsenseDoesNoHarm() throws Exception {
    Field<byte[]> screen = Field.bytes("screen", 84, 84);
    Field<byte[]> large = Field.bytes("large", 300_000);
    for (ReplayBuffer.Builder settings :
        List.of(
            ReplayBuffer.builder(200).frames(screen, 4),
            ReplayBuffer.builder(200).frames(large, 1))) {
      try (ClusterReplay replay =
              ClusterReplay.builder(settings)
                  .description("Pong ü")
                  .failureTimeout(PATIENT)
                  .start(ANY_PORT);
          ReplayShard shard = ReplayShard.start(quiet(replay));
          ClusterActors actors = ClusterActors.start(quiet(replay));
          ReplaySink sink = actors.newSink()) {
        assertThat(actors.description()).isEqualTo("Pong ü");
        boolean atari = settings.schema().field("screen").isPresent();
        if (atari) {
          sendNonsenseToTheShard(replay);
          exchangeParametersAndReports(replay, sink);
        }
        insertAndSample(replay, sink, atari ? screen : large, atari ? 512 : 8);
        replay.finish();
        assertThat(sink.add(sink.schema().newRow())).isFalse();
      }
    }
  }

  private static NodeOptions quiet(ClusterReplay replay) {
    return NodeOptions.learnerAt(replay.address()).onEvent(event -> {});
  }

  private static void insertAndSample(
      ClusterReplay replay, ReplaySink sink, Field<byte[]> field, int batchSize) {
    Row row = sink.schema().newRow();
    byte[] frame = new byte[field.length()];
    for (int t = 0; t < 40; t++) {
      row.set(field, frame).reward(t).outcome(Outcome.CONTINUES);
      Arrays.fill(frame, (byte) (t + 1));
      sink.add(row.setNext(field, frame));
    }
    await("the rows", () -> replay.inserted() == 40);
    Batch batch = replay.newBatch(batchSize);
    replay.sample(batch, 1);
    int stack = replay.schema().stack(field);
    byte[] expected = new byte[batch.next(field).length];
    for (int i = 0; i < batchSize * stack; i++) {
      int shown = Math.max(0, (int) batch.rewards()[i / stack] + 2 - stack + i % stack);
      Arrays.fill(expected, i * field.length(), (i + 1) * field.length(), (byte) shown);
    }
    assertThat(Arrays.mismatch(batch.next(field), expected)).isEqualTo(-1);
  }

  private static void exchangeParametersAndReports(ClusterReplay replay, ReplaySink sink) {
    float[] published = new float[1_700_000];
    float[] received = new float[published.length];
    for (int version = 1; version <= 2; version++) {
      published[published.length - 1] = version;
      replay.publish(published);
      await("the parameters", () -> sink.refresh(received));
      assertThat(Arrays.mismatch(received, published)).isEqualTo(-1);
      assertThat(sink.refresh(received)).isFalse();
    }
    EpisodeReport report = new EpisodeReport(3, 20, 1.5);
    sink.report(report);
    await("the report", () -> replay.pollReport().equals(Optional.of(report)));
  }

  /** Any message may be lost, so the nonsense is repeated, and the goodbye need not be answered. */
  private static void sendNonsenseToTheShard(ClusterReplay replay) throws Exception {
    Set<String> refusals = ConcurrentHashMap.newKeySet();
    var dismissed = new CountDownLatch(1);
    Endpoint confused =
        new Endpoint() {
          @Override
          public void receive(Message message, Peer sender) {
            if (message instanceof Message.Refused refused) {
              refusals.add(refused.reason());
            } else if (message instanceof Message.Roster r
                && !r.shards().isEmpty()
                && refusals.size() < 4) {
              Peer shard = sender.resolve(r.shards().get(0).path());
              shard.send(new Message.Poll(0, 0, new Message.Job(0, new byte[3])));
              shard.send(new Message.Draw(1, 0, new double[100_000]));
              shard.send(new Message.Update(new long[] {7}, new float[] {1}));
              shard.send(new Message.Ack(1, 2, 3, 4));
            } else if (message instanceof Message.Roster && refusals.size() == 4) {
              sender.send(new Message.Goodbye());
            } else if (message instanceof Message.Goodbye) {
              dismissed.countDown();
            }
          }

          @Override
          public void tick() {}
        };
    try (Transport transport = Transport.ofMember(quiet(replay), Role.ACTORS, confused)) {
      await("the refusals", () -> refusals.size() == 4);
      dismissed.await(10, TimeUnit.SECONDS);
    }
    assertThat(String.join("\n", refusals))
        .contains("timeout", "the rows of a draw", "key at position 0", "unexpected Ack");
  }
}
