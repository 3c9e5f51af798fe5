package dev.per4j.replay;

import dev.per4j.internal.Checks;
import dev.per4j.replay.internal.Keys;
import dev.per4j.replay.internal.Owner;
import dev.per4j.replay.internal.format.SamplingState;
import dev.per4j.replay.internal.storage.BatchData;
import dev.per4j.replay.internal.storage.Core;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Several buffers with the same fields as one source, with an exact share from each in every batch:
 * demonstrations beside fresh experience, for instance.
 *
 * <pre>{@code
 * MixedReplay mix = MixedReplay.builder().add(demonstrations, 1).add(experience, 3).build();
 * Batch batch = mix.newBatch(64); // 16 rows and 48 rows, in random order
 * }</pre>
 *
 * <p>The counts are a ratio, so a batch may have any size that splits into whole rows by it.
 * Weights correct only for the prioritization within each source: (the source's drawable rows x the
 * row's probability there)^-beta, divided by the largest in the whole batch.
 *
 * <p>The mix stores no rows: add to the buffers themselves, and save those. It belongs to the
 * thread that owns them. Sampling and updating allocate nothing.
 */
public final class MixedReplay implements ReplaySource {

  private final ReplayBuffer[] sources;
  private final int[] counts;
  private long seed;
  private long countsTotal;

  /** The outermost lease. */
  private @Nullable Hold hold;

  private record Hold(Thread thread, List<Runnable> ends) {}

  // Working memory: each source's rows in the batch at hand, and where in the batch they go.
  private final int[] rows;

  private int[] shuffled = new int[0];
  private int[] positions = new int[0];

  private MixedReplay(Builder builder) {
    Checks.between("the number of sources", builder.sources.size(), 1, Keys.MAX_SOURCES);
    sources = builder.sources.toArray(ReplayBuffer[]::new);
    counts = builder.counts.stream().mapToInt(Integer::intValue).toArray();
    countsTotal = total(counts);
    seed = builder.seed != null ? builder.seed : ThreadLocalRandom.current().nextLong();
    rows = new int[sources.length];
  }

  /** Starts a mix without sources. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns the buffers, in the order by which {@link Batch#source} numbers them. */
  public List<ReplayBuffer> sources() {
    return List.of(sources);
  }

  /** Returns a copy of the counts. */
  public int[] counts() {
    return counts.clone();
  }

  /** Changes the ratio for later batches. Counts may be 0, but not all of them. */
  public void setCounts(int... counts) {
    Checks.length("counts", counts.length, sources.length);
    claimSources();
    countsTotal = total(counts);
    System.arraycopy(counts, 0, this.counts, 0, counts.length);
  }

  @Override
  public Schema schema() {
    return sources[0].schema();
  }

  /** Returns whether every source with a positive count can sample. */
  @Override
  public boolean canSample() {
    for (int source = 0; source < sources.length; source++) {
      if (counts[source] > 0 && !sources[source].canSample()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void sample(Batch batch, double beta) {
    Checks.fraction("beta", beta);
    claimSources();
    split(batch.size());
    for (int source = 0; source < sources.length; source++) {
      checkCanDraw(source, batch.data);
    }
    shuffle(batch.size());
    for (int source = 0, dealt = 0; source < sources.length; dealt += rows[source++]) {
      if (rows[source] > 0) {
        draw(source, batch.data, dealt);
      }
    }
    batch.data.weigh(beta);
  }

  @Override
  public int updatePriorities(long[] keys, float[] errors) {
    Checks.length("errors", errors.length, keys.length);
    for (int i = 0; i < keys.length; i++) {
      if (Keys.source(keys[i]) >= sources.length) {
        throw Checks.refusal(Checks.at("key", i), "one that this mix issued", keys[i]);
      }
      Core home = sourceOf(keys[i]);
      home.owner.check();
      home.checkUpdate(Keys.own(keys[i]), errors[i], i);
    }
    for (int i = 0; i < keys.length; i++) {
      sourceOf(keys[i]).queueUpdate(Keys.own(keys[i]), errors[i]);
    }
    int applied = 0;
    for (ReplayBuffer source : sources) {
      applied += source.owner.isCurrentThread() ? source.core.finishUpdates() : 0;
    }
    return applied;
  }

  /**
   * Writes what drawing and updating have changed in the mix and its buffers, but no rows. With
   * {@link #readState}, a mix that is built anew on the same rows goes on as this one would.
   */
  public void writeState(DataOutput out) throws IOException {
    claimSources();
    out.writeLong(seed);
    out.writeInt(sources.length);
    for (ReplayBuffer source : sources) {
      SamplingState.write(source.core, source.owner.isCurrentThread(), out);
    }
  }

  /** Takes up what {@link #writeState} wrote. A buffer with other rows than then stays as it is. */
  public void readState(DataInput in) throws IOException {
    seed = in.readLong();
    int saved = in.readInt();
    for (int source = 0; source < saved; source++) {
      SamplingState.read(source < sources.length ? sources[source].core : null, in);
    }
  }

  /** Gives up the buffers that this thread owns, so that any thread may use the mix next. */
  public void release() {
    if (hold != null && hold.thread == Thread.currentThread()) {
      hold = null;
    }
    owned().forEach(Owner::release);
  }

  /**
   * Claims the buffers with a positive count, and releases the mix when the result is closed,
   * unless this lease lies within another of the mix or of a buffer.
   */
  public Lease lease() {
    List<Owner> before = owned().toList();
    try {
      claimSources();
    } catch (IllegalStateException e) {
      owned().filter(owner -> !before.contains(owner)).forEach(Owner::release);
      throw e;
    }
    if (hold != null && hold.thread == Thread.currentThread()) {
      return () -> {};
    }
    Hold mine = new Hold(Thread.currentThread(), owned().map(Owner::lease).toList());
    hold = mine;
    return () -> {
      if (mine.equals(hold)) {
        hold = null;
        mine.ends.forEach(Runnable::run);
        // Buffers whose count has risen since are claimed, but under no lease.
        owned().forEach(owner -> owner.lease().run());
      }
    };
  }

  private Stream<Owner> owned() {
    return Arrays.stream(sources).map(source -> source.owner).filter(Owner::isCurrentThread);
  }

  private Core sourceOf(long key) {
    return sources[Keys.source(key)].core;
  }

  /** Confines the mix's own state too. A source with a count of 0 may be busy elsewhere. */
  private void claimSources() {
    for (int source = 0; source < sources.length; source++) {
      if (counts[source] > 0) {
        sources[source].owner.check();
      }
    }
  }

  private void split(int size) {
    for (int source = 0; source < sources.length; source++) {
      long scaled = (long) counts[source] * size;
      if (scaled % countsTotal != 0) {
        throw new IllegalArgumentException(
            "a batch of %s does not split into whole rows in the ratio %s; use a multiple of %s"
                .formatted(
                    size,
                    Arrays.toString(counts),
                    countsTotal / Arrays.stream(counts).reduce(0, MixedReplay::gcd)));
      }
      rows[source] = (int) (scaled / countsTotal);
    }
  }

  private static int gcd(int a, int b) {
    return b == 0 ? a : gcd(b, a % b);
  }

  private void checkCanDraw(int source, BatchData batch) {
    try {
      if (rows[source] > 0) {
        sources[source].core.checkCanDraw(batch);
      }
    } catch (IllegalStateException e) {
      throw new IllegalStateException("source " + source + " has " + e.getMessage(), e);
    }
  }

  /**
   * Shuffles the batch's positions, for the sources to take in turn. The order follows from the
   * seed and from counters that the buffers save, so the seed is all the state of the mix itself.
   */
  private void shuffle(int size) {
    if (positions.length < size) {
      positions = new int[size];
      shuffled = new int[size];
    }
    long drawn = 0;
    for (int source = 0; source < sources.length; source++) {
      drawn += rows[source] > 0 ? sources[source].core.sampled : 0;
    }
    for (int i = 0; i < size; i++) {
      int other = (int) (((random(drawn + i) >>> Integer.SIZE) * (i + 1)) >>> Integer.SIZE);
      shuffled[i] = shuffled[other];
      shuffled[other] = i;
    }
  }

  /** Returns the value at an index of the seed's SplitMix64 stream (Steele et al. 2014). */
  private long random(long index) {
    long z = seed + (index + 1) * 0x9e3779b97f4a7c15L;
    z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }

  private static long total(int[] counts) {
    long total = 0;
    for (int source = 0; source < counts.length; source++) {
      if (counts[source] < 0) {
        throw Checks.refusal("the count for source " + source, "at least 0", counts[source]);
      }
      total += counts[source];
    }
    if (total == 0) {
      throw new IllegalArgumentException("at least one count must be above 0");
    }
    return total;
  }

  private void draw(int source, BatchData batch, int dealt) {
    int count = rows[source];
    System.arraycopy(shuffled, dealt, positions, 0, count);
    sources[source].core.draw(batch, positions, count);
    for (int i = 0; i < count; i++) {
      batch.keys[positions[i]] = Keys.pack(source, batch.keys[positions[i]]);
      batch.sources[positions[i]] = source;
    }
  }

  /** Collects the sources of a mix, which are numbered from 0 as they are added. */
  public static final class Builder {
    private final List<ReplayBuffer> sources = new ArrayList<>();
    private final List<Integer> counts = new ArrayList<>();
    private @Nullable Long seed;

    private Builder() {}

    /** Adds a buffer with the same fields as the others, and its part of the ratio. */
    public Builder add(ReplayBuffer source, int count) {
      Checks.atLeast("the count for source " + sources.size(), count, 0);
      if (!sources.isEmpty()) {
        sources
            .get(0)
            .schema()
            .layout
            .checkSame("source " + sources.size(), source.schema().layout);
      }
      sources.add(source);
      counts.add(count);
      return this;
    }

    /** Makes the placing of rows repeatable; each buffer's own seed decides which rows come. */
    public Builder seed(long seed) {
      this.seed = seed;
      return this;
    }

    /** Returns the mix. At least one count must be above 0. */
    public MixedReplay build() {
      return new MixedReplay(this);
    }
  }
}
