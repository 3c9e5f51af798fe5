package dev.per4j.cluster;

import static dev.per4j.cluster.Steps.PLACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.per4j.cluster.ClusterReplay.ShardInfo;
import dev.per4j.cluster.Endpoint.Role;
import dev.per4j.cluster.Message.Ack;
import dev.per4j.cluster.Message.Ending;
import dev.per4j.cluster.Message.Insert;
import dev.per4j.cluster.Message.Job;
import dev.per4j.cluster.Message.Poll;
import dev.per4j.cluster.Message.Refused;
import dev.per4j.replay.Batch;
import dev.per4j.replay.Field;
import dev.per4j.replay.Hindsight;
import dev.per4j.replay.RateLimit;
import dev.per4j.replay.ReplayBuffer;
import dev.per4j.replay.internal.wire.ShardCodec;
import java.lang.Thread.State;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The protocol under faults that a real network produces too rarely to test. */
class ProtocolTest {
  private final List<String> events = new ArrayList<>();
  private final FakeNetwork network = new FakeNetwork();
  private final NodeOptions options =
      NodeOptions.learnerAt("localhost")
          .withClock(network::now)
          .onEvent(event -> events.add(event.message()));
  private final ReplayBuffer.Builder settings = Steps.buffer(100_000).nStep(3);
  private final ShardCodec codec = ShardCodec.of(settings);
  private final Set<Peer> shards = new HashSet<>();
  private final ActorHost host = new ActorHost(options);
  private Learner learner;

  private void start(RateLimit limit) {
    learner = new Learner(options, codec, limit, 4, Duration.ofSeconds(10), "");
    network.add("learner", learner);
    network.add("actors", host);
    learner.listed(Role.ACTORS, Set.of(network.link("learner", "actors")));
  }

  private ReplayBuffer addShard(String name) {
    ReplayBuffer buffer = codec.newBuffer();
    network.add(name, new Shard(options, buffer, null, work -> Long.MAX_VALUE));
    shards.add(network.link("learner", name));
    learner.listed(Role.SHARD, Set.copyOf(shards));
    network.runUntil(name, () -> host.view.shards().size() == shards.size());
    return buffer;
  }

  /** Returns the steps in a buffer, having checked that each one's return stays in its episode. */
  private static List<Integer> stepsIn(ReplayBuffer buffer) {
    List<Integer> steps = new ArrayList<>();
    buffer.forEachBatch(
        1,
        batch -> {
          int t = batch.get(PLACE)[1];
          int covered = batch.next(PLACE)[1] - t;
          if (covered != batch.rewards()[0] || t % Steps.EPISODE + covered > Steps.EPISODE) {
            throw new AssertionError("step " + t + " covers " + covered);
          }
          steps.add(t);
        });
    return steps;
  }

  /** Adds the steps from {@code from} up to {@code to}, and returns {@code to}. */
  private int feed(RemoteSink sink, int actor, int from, int to) {
    for (int t = from; t < to; t++) {
      network.runUntil("room", () -> !sink.isFull());
      assertThat(Steps.feed(sink, actor, t, t + 1)).isEqualTo(t + 1);
    }
    return to;
  }

  private void close(RemoteSink sink) {
    sink.stopTaking();
    network.runUntil("the last rows", () -> !sink.isUnderWay());
    sink.close();
  }

  private void sample(Batch batch) {
    network.runUntil("a batch", () -> learner.canTake(batch.size()));
    learner.take(batch.size()).readInto(batch, 1);
  }

  @Test
  void lostAndRepeatedMessagesNeitherLoseNorDoubleARowNorStopTheLearner() throws Exception {
    start(RateLimit.NONE);
    ReplayBuffer buffer = addShard("shard");
    Random random = new Random(1);
    network.faults = (from, to, message) -> new int[] {0, 1, 1, 1, 2}[random.nextInt(5)];
    RemoteSink sink = host.newSink();
    feed(sink, 0, 0, 20_000);
    network.runUntil("the rows", () -> learner.inserted() >= 20_000);
    Batch batch = buffer.newBatch(8);
    for (int i = 0; i < 100; i++) {
      sample(batch);
      assertThat(batch.probabilities()).containsOnly(1.0 / 20_000);
    }
    assertThat(stepsIn(buffer)).isEqualTo(IntStream.range(0, 20_000).boxed().toList());
  }

  @Test
  void anActorThatIsCutOffFromItsShardMovesAndLosesAtMostItsWindow() throws Exception {
    start(RateLimit.NONE);
    ReplayBuffer first = addShard("first");
    RemoteSink sink = host.newSink();
    feed(sink, 0, 0, 1005);
    network.runUntil("the first rows", () -> learner.inserted() == 1005);
    network.faults = (from, to, message) -> from.equals("actors") && to.equals("first") ? 0 : 1;
    ReplayBuffer second = addShard("second");
    feed(sink, 0, 1005, 10_000);
    network.runUntil(
        "the last rows",
        () -> learner.inserted() >= 10_000 - RemoteSink.WINDOW * RemoteSink.MAX_ROWS);
    network.runUntil(
        "the episode's end", () -> learner.shards().stream().anyMatch(s -> s.drawable() == 1005));
    close(sink);

    assertThat(stepsIn(first)).hasSize(1005);
    assertThat(stepsIn(second)).doesNotHaveDuplicates().isSorted().allMatch(t -> t >= 1005);
    assertThat(events).anyMatch(event -> event.contains("it moves to another"));
  }

  @Test
  void aShardThatJoinsLaterGetsItsShareOfActorsBetweenEpisodes() throws Exception {
    start(RateLimit.NONE);
    ReplayBuffer first = addShard("first");
    RemoteSink staying = host.newSink();
    RemoteSink moving = host.newSink();
    feed(moving, 1, 0, 5);
    network.runUntil("the first rows", () -> learner.inserted() == 5);
    ReplayBuffer second = addShard("second");
    int sent = 5;
    while (learner.shards().get(1).drawable() == 0 && sent < 1000) {
      sent = feed(moving, 1, sent, sent + 7);
      network.runFor(Duration.ofNanos(1));
    }
    int steps = sent;
    close(staying);
    close(moving);
    network.runUntil("all rows", () -> learner.inserted() == steps);

    List<Integer> all = new ArrayList<>(stepsIn(first));
    assertThat(all.size() % Steps.EPISODE).isZero();
    assertThat(stepsIn(second)).isNotEmpty();
    all.addAll(stepsIn(second));
    assertThat(all).isEqualTo(IntStream.range(0, steps).boxed().toList());
  }

  @Test
  void theRateLimitHoldsBackEachSide() throws Exception {
    start(new RateLimit(2, 1000));
    addShard("first");
    addShard("second");
    RemoteSink sink = host.newSink();
    assertThat(learner.canSample()).isFalse();
    Batch batch = settings.build().newBatch(64);
    int steps = 0;
    long sampled = 0;
    while (steps < 30_000) {
      network.runUntil("either side", () -> !sink.isFull() || learner.canTake(64));
      if (!sink.isFull()) {
        steps = feed(sink, 0, steps, steps + 1);
      } else {
        sample(batch);
        sampled += 64;
        // The slack is what fills the shards uncounted, and the inserts that are taken whole.
        assertThat(2 * learner.inserted() - sampled).isBetween(-1000L - 64, 3 * 1000L + 2 * 2048);
      }
    }
    for (; learner.inserted() < steps || learner.canSample(); sampled += 64) {
      sample(batch);
    }
    assertThat(sampled).isBetween(2 * (30_000L - 2048), 2 * 30_000L + 1000 + 64);
  }

  @Test
  void keysFromAShardsEarlierStayAreSkippedAndForeignOnesRefused() throws Exception {
    start(RateLimit.NONE);
    ReplayBuffer buffer = addShard("shard");
    feed(host.newSink(), 0, 0, 10);
    network.runUntil("the rows", () -> learner.inserted() == 10);
    Batch batch = buffer.newBatch(1);
    sample(batch);
    learner.listed(Role.SHARD, Set.of());
    learner.listed(Role.SHARD, shards);
    network.runUntil("the shard", () -> !learner.shards().isEmpty());

    assertThat(learner.shards()).extracting(ShardInfo::number).containsExactly(1);
    assertThat(learner.update(batch.keys(), new float[] {9})).isZero();
    for (long key : new long[] {-1, 2L << 48, (1L << 48) + 10}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> learner.update(new long[] {1L << 48, key}, new float[] {9, 9}))
          .withMessageContaining("position 1");
    }
    assertThat(learner.update(new long[] {1L << 48}, new float[] {3})).isOne();
    network.runUntil("the one update", () -> learner.shards().get(0).mass() == 12);
  }

  @Test
  @Timeout(600) // The clock stands still, so a sink that began a wait of its own would stay in it.
  void sinksWithoutAShardShareOneWaitWhenTheyClose() throws Exception {
    start(RateLimit.NONE);
    network.runUntil("the learner", () -> host.learner != null);
    List<RemoteSink> sinks = List.of(host.newSink(), host.newSink());
    sinks.forEach(sink -> feed(sink, 0, 0, 5));
    sinks.forEach(RemoteSink::stopTaking);
    network.runFor(Duration.ofNanos(2 * host.timeoutNanos));

    sinks.forEach(RemoteSink::close);

    assertThat(events).filteredOn(event -> event.contains("its last rows")).hasSize(2);
  }

  @Test
  void anActorThatWasInterruptedStillDeliversItsLastRows() throws Exception {
    start(RateLimit.NONE);
    network.runUntil("the learner", () -> host.learner != null);
    RemoteSink sink = host.newSink();
    feed(sink, 0, 0, 5);
    sink.stopTaking();
    var closing =
        new FutureTask<>(
            () -> {
              Thread.currentThread().interrupt();
              sink.close();
              return Thread.interrupted();
            });
    var actor = new Thread(closing);
    actor.start();
    Steps.await("its wait", () -> closing.isDone() || actor.getState() == State.TIMED_WAITING);

    ReplayBuffer buffer = addShard("shard");
    network.runUntil("the rows", () -> learner.inserted() == 5);
    assertThat(closing.get()).as("the interrupt is kept").isTrue();
    assertThat(stepsIn(buffer)).containsExactly(0, 1, 2, 3, 4);
  }

  @Test
  void episodesGoOnAfterAShardsLongAbsence() throws Exception {
    start(RateLimit.NONE);
    ReplayBuffer buffer = addShard("shard");
    RemoteSink sink = host.newSink();
    feed(sink, 0, 0, 5);
    network.runUntil("the first rows", () -> learner.inserted() == 5);
    Shard shard = (Shard) network.node("shard");
    network.faults = (from, to, message) -> to.equals("shard") ? 0 : 1;
    shard.learner = null;
    network.runFor(Duration.ofMinutes(5));
    network.faults = (from, to, message) -> from.equals("actors") && to.equals("shard") ? 0 : 1;
    network.runFor(Duration.ofSeconds(1));
    network.faults = (from, to, message) -> 1;
    feed(sink, 0, 5, 10);
    network.runUntil("the other rows", () -> learner.inserted() == 10);

    buffer.forEachBatch(
        10, all -> assertThat(all.rewards()).containsExactly(3, 3, 3, 3, 3, 3, 3, 3, 2, 1));
  }

  @Test
  void aKilledShardLosesAtMostTenSecondsOrAThirdOfItsWork(@TempDir Path dir) throws Exception {
    start(RateLimit.NONE);
    Path file = dir.resolve("shard.bin");
    network.add("shard", new Shard(options, null, file, ReplayShard.growingIntervals(0)));
    learner.listed(Role.SHARD, Set.of(network.link("learner", "shard")));
    network.runUntil("the shard", () -> host.view.shards().size() == 1);
    RemoteSink sink = host.newSink();
    for (int second = 1; second <= 90; second++) {
      feed(sink, 0, second - 1, second);
      network.runFor(Duration.ofSeconds(1));
      long saved = Files.exists(file) ? ReplayBuffer.load(file).statistics().added() : 0;
      assertThat(second - saved).isLessThanOrEqualTo(Math.max(10, second / 3));
    }
  }

  @Test
  void aBufferOnDiskOrWithHindsightIsRefusedAlsoFromACheckpoint(@TempDir Path dir) {
    Field<float[]> seen = Field.floats("seen", 2);
    var builder = ReplayBuffer.builder(9).observation(seen);
    Poll poll = new Poll(0, 0, new Job(1000, ShardCodec.of(builder).settings()));
    builder.hindsight(
        Hindsight.within(seen, 0, 1, 1).reward((a, b) -> 0).terminates(Arrays::equals));
    Shard shard = new Shard(options, builder.build(), null, work -> Long.MAX_VALUE);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> shard.receive(poll, network.link("shard", "learner")))
        .withMessageContaining("the buffer has hindsight");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ClusterReplay.builder(builder))
        .withMessageContaining("hindsight cannot be sharded");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ClusterReplay.builder(settings.onDisk(dir)))
        .withMessageContaining("onDisk cannot be sharded");
  }

  @Test
  void rowsOfOtherFieldsOrWithBadValuesAreRefusedWithoutHarm() {
    ReplayBuffer buffer = settings.build();
    Shard shard = new Shard(options, buffer, null, work -> Long.MAX_VALUE);
    List<Message> answers = new ArrayList<>();
    network.add(
        "client",
        new Endpoint() {
          @Override
          public void receive(Message message, Peer sender) {
            answers.add(message);
          }

          @Override
          public void tick() {}
        });
    Peer client = network.link("shard", "client");
    shard.receive(new Poll(100, 0, new Job(1000, codec.settings())), client);
    byte[] row = new byte[codec.rowBytes()];
    codec.newPacker(row).pack(Steps.step(codec.schema().newRow(), 0, 9), 0);
    int other = ShardCodec.of(Steps.buffer(9).field(Field.ints("more"))).checksum();

    shard.receive(new Insert(1, 0, other, Ending.NOTHING, ByteBuffer.wrap(row)), client);
    shard.receive(
        new Insert(2, 0, codec.checksum(), Ending.NOTHING, ByteBuffer.wrap(row, 0, 7)), client);
    shard.receive(new Insert(2, 1, codec.checksum(), Ending.NOTHING, ByteBuffer.wrap(row)), client);
    Job otherJob = new Job(1000, ShardCodec.of(Steps.buffer(9).alpha(0.5)).settings());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> shard.receive(new Poll(100, 0, otherJob), client))
        .withMessageContaining("alpha=0.5");
    shard.receive(new Insert(3, 0, codec.checksum(), Ending.NOTHING, ByteBuffer.wrap(row)), client);

    network.runUntil("the answer", () -> answers.contains(new Ack(3, 1, 1, 0)));
    assertThat(answers.stream().filter(Refused.class::isInstance).map(m -> ((Refused) m).stream()))
        .contains(1L, 2L);
    assertThat(stepsIn(buffer)).containsExactly(9);
  }
}
