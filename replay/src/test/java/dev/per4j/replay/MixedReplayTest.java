package dev.per4j.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.per4j.sampling.FrequencyAudit;
import dev.per4j.testing.Allocations;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MixedReplayTest {
  // A row's action is its number: 0 and 1 in the first buffer, 2 to 4 in the second.
  private final PrioritizedReplay first = buffer(0, 1, 4);
  private final PrioritizedReplay second = buffer(2, 100, 200, 700);
  private final MixedReplay mix = mix(first, 1, second, 3);

  @Test
  void everyBatchHoldsTheExactCountsInEvenlySpreadPositions() {
    Batch batch = mix.newBatch(8);
    long[] rows = new long[5];
    long[][] sourcesByPosition = new long[8][2];
    for (int i = 0; i < 20_000; i++) {
      mix.sample(batch, 1);
      assertThat(rowsFrom(0, batch)).isEqualTo(2);
      for (int position = 0; position < 8; position++) {
        rows[batch.actions()[position]]++;
        sourcesByPosition[position][batch.source(position)]++;
      }
    }
    FrequencyAudit.expecting(0.2, 0.8, 3 * 0.1, 3 * 0.2, 3 * 0.7).check(rows).assertPassed();
    for (long[] atPosition : sourcesByPosition) {
      FrequencyAudit.expecting(1, 3).check(atPosition).assertPassed();
    }
  }

  @Test
  void rowsArriveWholeWithWeightsThatCorrectOnlyWithinTheirSource() {
    double[] probabilities = {0.2, 0.8, 0.1, 0.2, 0.7};
    double[] drawable = {2, 2, 3, 3, 3};
    Batch batch = mix.newBatch(4);
    for (int i = 0; i < 50; i++) {
      mix.sample(batch, 0.5);
      double[] weights =
          Arrays.stream(batch.actions())
              .mapToDouble(row -> Math.pow(drawable[row] * probabilities[row], -0.5))
              .toArray();
      double largest = Arrays.stream(weights).max().orElseThrow();
      for (int position = 0; position < 4; position++) {
        int row = batch.actions()[position];
        assertThat(batch.source(position)).isEqualTo(row < 2 ? 0 : 1);
        assertThat(batch.observations()[position]).isEqualTo((float) row);
        assertThat(batch.nextObservations()[position]).isEqualTo(row + 1f);
        assertThat(batch.rewards()[position]).isEqualTo(-row - 1f);
        assertThat(batch.probabilities()[position])
            .isCloseTo(probabilities[row], withinPercentage(1e-3));
        assertThat((double) batch.weights()[position])
            .isCloseTo(weights[position] / largest, withinPercentage(1e-3));
      }
    }
  }

  @Test
  void updatesFindTheirWayHome() {
    Batch batch = mix.newBatch(400);
    mix.sample(batch, 1);
    float[] errors = new float[400];
    for (int i = 0; i < errors.length; i++) {
      errors[i] = -10 - batch.actions()[i];
    }
    assertThat(mix.updatePriorities(batch.keys(), errors)).isEqualTo(400);
    assertThat(priorities(first)).containsExactly(10, 11);
    assertThat(priorities(second)).containsExactly(12, 13, 14);
  }

  @Test
  void anUpdateForARowThatLeftIsSkipped() {
    Batch batch = mix.newBatch(4);
    mix.sample(batch, 1);
    add(first, 0, 1, 4);
    assertThat(mix.updatePriorities(batch.keys(), new float[] {9, 9, 9, 9})).isEqualTo(3);
    assertThat(priorities(first)).containsExactly(1, 4);
  }

  @Test
  void oneBadEntryChangesNoSource() {
    Batch batch = mix.newBatch(4);
    mix.sample(batch, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mix.updatePriorities(batch.keys(), new float[] {9, 9, 9, Float.NaN}))
        .withMessageContaining("position 3");
    for (long neverIssued : new long[] {-1, 99, 2L << 48, (1L << 48) + 99}) {
      batch.keys()[3] = neverIssued;
      assertThatIllegalArgumentException()
          .isThrownBy(() -> mix.updatePriorities(batch.keys(), new float[] {9, 9, 9, 9}))
          .withMessageContaining("key at position 3");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mix.updatePriorities(new long[1], new float[2]));
    assertThat(priorities(first)).containsExactly(1, 4);
    assertThat(priorities(second)).containsExactly(100, 200, 700);
  }

  @Test
  void countsChangeBetweenBatchesAndEarlierKeysStayGood() {
    Batch batch = mix.newBatch(8);
    mix.sample(batch, 1);
    long[] earlier = batch.keys().clone();
    mix.setCounts(50, 30);
    mix.sample(batch, 1);
    assertThat(rowsFrom(0, batch)).isEqualTo(5);

    mix.setCounts(0, 1);
    assertThatIllegalArgumentException().isThrownBy(() -> mix.setCounts(0, 0));
    assertThatIllegalArgumentException().isThrownBy(() -> mix.setCounts(2, -1));
    assertThatIllegalArgumentException().isThrownBy(() -> mix.setCounts(1));
    assertThat(mix.counts()).containsExactly(0, 1);
    mix.sample(batch, 1);
    assertThat(rowsFrom(1, batch)).isEqualTo(8);
    assertThat(mix.updatePriorities(earlier, new float[8])).isEqualTo(8);
  }

  @Test
  void waitsForEverySourceWithAPositiveCount() {
    second.clear();
    Batch batch = mix.newBatch(4);
    assertThat(mix.canSample()).isFalse();
    assertThatIllegalStateException()
        .isThrownBy(() -> mix.sample(batch, 1))
        .withMessageStartingWith("source 1 has nothing to sample");
    assertThat(first.statistics().sampled()).isZero();

    mix.setCounts(1, 0);
    assertThat(mix.canSample()).isTrue();
    mix.sample(batch, 1);
    assertThat(rowsFrom(0, batch)).isEqualTo(4);
  }

  @Test
  void refusedCallsLeaveTheSeededStreamAsItWas() {
    PrioritizedReplay wider = PrioritizedReplay.builder(4).observationSize(2).build();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mix.sample(mix.newBatch(6), 1))
        .withMessage(
            "a batch of 6 does not split into whole rows in the ratio [1, 3]; use a multiple of 4");
    assertThatIllegalArgumentException().isThrownBy(() -> mix.sample(mix.newBatch(4), 2));
    assertThatIllegalArgumentException().isThrownBy(() -> mix.sample(wider.newBatch(4), 1));

    Batch batch = mix.newBatch(64);
    Batch twinBatch = mix.newBatch(64);
    mix.sample(batch, 1);
    mix(buffer(0, 1, 4), 1, buffer(2, 100, 200, 700), 3).sample(twinBatch, 1);
    assertThat(batch.keys()).isEqualTo(twinBatch.keys());
  }

  @Test
  void badSourcesAreRefused() {
    PrioritizedReplay wider = PrioritizedReplay.builder(4).observationSize(2).build();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> mix(first, 1, wider, 1))
        .withMessageContaining("source 1");
    assertThatIllegalArgumentException().isThrownBy(() -> mix(first, 0, second, 0));
    assertThatIllegalArgumentException().isThrownBy(() -> mix(first, 2, second, -1));
    assertThatIllegalArgumentException().isThrownBy(() -> MixedReplay.builder().build());
  }

  @Test
  void sequencesOfStackedFramesLandInTheirPositions() {
    Field<int[]> frame = Field.ints("frame");
    ReplayBuffer[] buffers = new ReplayBuffer[2];
    for (int source = 0; source < 2; source++) {
      buffers[source] =
          ReplayBuffer.builder(8).frames(frame, 2).sequences(new Sequences(2, 0, 2)).build();
      Row row = buffers[source].newRow();
      // One episode each: of one step from frame 10, and of two from frame 20.
      for (int step = 0; step <= source; step++) {
        int value = 10 * (source + 1) + step;
        row.set(frame, value).setNext(frame, new int[] {value + 1}).reward(0);
        buffers[source].writer(0).add(row.outcome(Outcome.of(step == source, false)));
      }
    }
    MixedReplay sequences = mix(buffers[0], 1, buffers[1], 1);
    Batch batch = sequences.newBatch(6);
    for (int i = 0; i < 5; i++) {
      sequences.sample(batch, 1);
      for (int row = 0; row < 6; row++) {
        boolean longer = batch.source(row) == 1;
        assertThat(Arrays.copyOfRange(batch.get(frame), 4 * row, 4 * row + 4))
            .isEqualTo(longer ? new int[] {20, 20, 20, 21} : new int[] {10, 10, 0, 0});
        assertThat(batch.mask()[2 * row + 1]).isEqualTo(longer);
      }
    }
  }

  @Test
  void belongsToTheThreadThatOwnsItsBuffers() throws Exception {
    Batch batch = mix.newBatch(4);
    ExecutorService other = Executors.newSingleThreadExecutor();
    try {
      for (Runnable use :
          new Runnable[] {
            () -> mix.sample(batch, 1),
            () -> mix.setCounts(1, 1),
            () -> mix.updatePriorities(new long[1], new float[1])
          }) {
        assertThatThrownBy(() -> other.submit(use).get())
            .hasCauseInstanceOf(IllegalStateException.class);
      }
      mix.release();
      other.submit(() -> mix.sample(batch, 1)).get();
      assertThat(rowsFrom(0, batch)).isOne();
    } finally {
      other.shutdown();
    }
  }

  @Test
  void onlyTheOutermostLeaseOfTheMixOrABufferReleases() {
    ReplayBuffer first = Fixtures.linear(4).build();
    ReplayBuffer second = Fixtures.linear(4).build();
    MixedReplay both = MixedReplay.builder().add(first, 1).add(second, 0).build();
    try (Lease outer = both.lease()) {
      both.setCounts(1, 1);
      both.lease().close();
      first.lease().close();
      assertThat(List.of(first, second)).allMatch(buffer -> buffer.owner.isCurrentThread());
    }
    assertThat(List.of(first, second)).noneMatch(buffer -> buffer.owner.isCurrentThread());
    try (Lease outer = first.lease()) {
      both.lease().close();
      assertThat(first.owner.isCurrentThread()).isTrue();
      assertThat(second.owner.isCurrentThread()).isFalse();
    }
  }

  @Test
  void refusedLeaseClaimsNoBuffer() throws Exception {
    ReplayBuffer free = Fixtures.linear(4).build();
    ReplayBuffer busy = Fixtures.linear(4).build();
    MixedReplay both = MixedReplay.builder().add(free, 1).add(busy, 1).build();
    ExecutorService other = Executors.newSingleThreadExecutor();
    try {
      other.submit(busy::size).get();
      assertThatThrownBy(both::lease).hasMessageContaining("belongs to thread");
      assertThat(other.submit(free::size).get()).isZero();
    } finally {
      other.shutdown();
    }
  }

  @Test
  void samplingUpdatingAndChangingCountsAllocateNothing() {
    Batch batch = mix.newBatch(16);
    float[] errors = new float[16];
    Arrays.fill(errors, 2);
    int[] counts = {0, 16};
    Runnable step =
        () -> {
          counts[0] = (counts[0] + 1) % 17;
          counts[1] = 16 - counts[0];
          mix.setCounts(counts);
          if (mix.canSample()) {
            mix.sample(batch, 0.4);
            mix.updatePriorities(batch.keys(), errors);
          }
        };
    assertThat(Allocations.afterWarmUp(step)).isZero();
    assertThat(first.statistics().sampled()).isPositive();
  }

  private static MixedReplay mix(ReplayBuffer a, int aCount, ReplayBuffer b, int bCount) {
    return MixedReplay.builder().add(a, aCount).add(b, bCount).seed(1).build();
  }

  private static PrioritizedReplay buffer(int firstRow, float... errors) {
    PrioritizedReplay buffer =
        PrioritizedReplay.builder(errors.length)
            .observationSize(1)
            .alpha(1)
            .epsilon(0)
            .seed(firstRow)
            .build();
    add(buffer, firstRow, errors);
    return buffer;
  }

  private static void add(PrioritizedReplay buffer, int row, float... errors) {
    for (float error : errors) {
      buffer.add(new float[] {row}, row, -row - 1, new float[] {row + 1}, Outcome.CONTINUES, error);
      row++;
    }
  }

  private static long rowsFrom(int source, Batch batch) {
    return IntStream.range(0, batch.size()).filter(row -> batch.source(row) == source).count();
  }

  /** Oldest first. */
  private static double[] priorities(ReplayBuffer buffer) {
    double[] priorities = new double[buffer.size()];
    buffer.forEachBatch(
        priorities.length,
        all -> Arrays.setAll(priorities, i -> buffer.priority(all.keys()[i]).orElseThrow()));
    return priorities;
  }
}
