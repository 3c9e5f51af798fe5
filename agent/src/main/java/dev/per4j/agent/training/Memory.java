package dev.per4j.agent.training;

import dev.per4j.agent.Task;
import dev.per4j.datasets.Datasets;
import dev.per4j.gym.Goals;
import dev.per4j.replay.Field;
import dev.per4j.replay.Hindsight;
import dev.per4j.replay.MixedReplay;
import dev.per4j.replay.ReplayBuffer;
import dev.per4j.replay.ReplaySource;
import dev.per4j.replay.Steps;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a run learns from: its buffer and any demonstrations, new or read from its checkpoint. A run
 * on shards has only their layout.
 */
final class Memory {
  private final Settings settings;
  private final Task task;
  private final Parts parts;
  private final long seed;
  private final @Nullable Hindsight hindsight;
  private @Nullable ReplayBuffer buffer;
  private @Nullable ReplayBuffer demonstrations;
  private @Nullable MixedReplay mix;
  private byte[] savedMix = {};

  Memory(Settings settings, Setup setup, Parts parts, long seed) {
    this.settings = settings;
    this.task = setup.task;
    this.parts = parts;
    this.seed = seed;
    if (parts.shards() != null) {
      refuseOnShards(Setting.HINDSIGHT, settings.hindsight() > 0, "relabel goals", 0);
      boolean ranks = settings.replay() == Settings.Replay.RANK;
      refuseOnShards(Setting.REPLAY, ranks, "rank each other's rows", "proportional");
      boolean onDisk = settings.storage() == Settings.Storage.DISK;
      refuseOnShards(Setting.STORAGE, onDisk, "keep their rows on disk", "heap");
    }
    this.hindsight = settings.hindsight() == 0 ? null : hindsight(setup.goals);
  }

  private static void refuseOnShards(Setting setting, boolean asked, String what, Object remedy) {
    if (asked) {
      throw new SettingException(
          "shards cannot %s; use actor threads alone, or set %s to %s", what, setting, remedy);
    }
  }

  private Hindsight hindsight(@Nullable Goals goals) {
    if (goals == null) {
      throw new SettingException(
          "%s needs a task with goals, which an Environment declares in goals()",
          Setting.HINDSIGHT);
    }
    Field<float[]> observation = Field.floats("observation", task.inputSize());
    return Hindsight.within(observation, goals.achievedAt(), goals.desiredAt(), goals.size())
        .reward(goals.reward())
        .terminates(goals.terminates())
        .share(settings.hindsight());
  }

  ReplayBuffer.Builder layout() {
    return layout(settings.capacity());
  }

  private ReplayBuffer.Builder layout(int capacity) {
    var builder =
        task.replay(capacity)
            .gamma(settings.gamma())
            .nStep(settings.nStep())
            .epsilon(settings.priorityEpsilon())
            .alpha(alpha())
            .seed(seed);
    if (hindsight != null) {
      builder.hindsight(hindsight);
    }
    if (settings.storage() == Settings.Storage.DISK) {
      builder.onDisk(parts.scratch());
    }
    return switch (settings.replay()) {
      case PROPORTIONAL -> builder;
      case RANK -> builder.rankBased();
      case UNIFORM -> builder.independentDraws();
    };
  }

  private double alpha() {
    return settings.replay() == Settings.Replay.UNIFORM ? 0 : settings.alpha();
  }

  ReplayBuffer buffer() {
    if (buffer == null) {
      buffer = owned(layout().build());
    }
    return buffer;
  }

  private ReplayBuffer owned(ReplayBuffer opened) {
    parts.resources().push(opened::close);
    return opened;
  }

  /** Fills a new run's buffers, and returns what to draw batches from. It is called once. */
  ReplaySource open() throws IOException {
    if (buffer == null) {
      if (parts.prefill() != null) {
        read(parts.prefill(), buffer());
        if (buffer().statistics().evicted() > 0) {
          throw new SettingException(
              "%s is %s, but %s has %s steps",
              Setting.CAPACITY,
              settings.capacity(),
              parts.prefill(),
              buffer().statistics().added());
        }
      }
      if (parts.demonstrations() != null) {
        Datasets.Counts counts = Datasets.check(parts.demonstrations(), task.schema());
        int room = Math.toIntExact(counts.steps() + counts.episodes() + settings.nStep());
        demonstrations = owned(layout(room + task.frames()).seed(~seed).build());
        read(parts.demonstrations(), demonstrations);
      }
    }
    ReplaySource source =
        demonstrations != null
            ? mixedWith(demonstrations)
            : parts.learnFrom() != null ? parts.learnFrom().apply(buffer()) : buffer();
    if (source instanceof MixedReplay mixed) {
      mix = mixed;
      if (savedMix.length > 0) {
        mixed.readState(new DataInputStream(new ByteArrayInputStream(savedMix)));
        savedMix = new byte[0];
      }
    }
    return source;
  }

  private MixedReplay mixedWith(ReplayBuffer shown) {
    int rows = (int) Math.round(settings.demonstrationShare() * settings.batchSize());
    if (rows == 0) {
      throw new SettingException(
          "%s is too small for one row of a batch of %s",
          Setting.DEMONSTRATION_SHARE, settings.batchSize());
    }
    var builder = MixedReplay.builder().seed(seed).add(shown, rows);
    return builder.add(buffer(), settings.batchSize() - rows).build();
  }

  private void read(Path file, ReplayBuffer into) throws IOException {
    if (Datasets.read(file, into).steps() == 0) {
      throw new IOException(file + " holds no steps");
    }
    Field<int[]> field = Field.ints("action");
    int[] action = new int[1];
    for (Steps steps = into.steps(); steps.next(); ) {
      steps.get(field, action, 0);
      if (action[0] < 0 || action[0] >= task.actions()) {
        throw new IOException(
            "%s has the action %s, but the task's are 0 to %s"
                .formatted(file, action[0], task.actions() - 1));
      }
    }
  }

  /** Lets another thread take the buffers. */
  void release() {
    if (mix != null) {
      mix.release();
    }
    if (buffer != null) {
      buffer.release();
    }
  }

  void writeState(DataOutputStream out) throws IOException {
    if (parts.shards() != null) {
      return;
    }
    buffer().writeTo(out);
    out.writeBoolean(demonstrations != null);
    if (demonstrations != null) {
      demonstrations.writeTo(out);
    }
    // A program gives its other sources again, and only what sampling did to them is kept.
    var state = new ByteArrayOutputStream();
    if (mix != null && demonstrations == null) {
      mix.writeState(new DataOutputStream(state));
    }
    out.writeInt(state.size());
    state.writeTo(out);
  }

  void readState(DataInputStream in, int version, boolean episodesGoOn) throws IOException {
    if (parts.shards() != null) {
      return;
    }
    ReplayBuffer own = load(in);
    buffer = own;
    // A library's run of format 1 has no other record by which an edited settings.json shows.
    refuseOther(Setting.CAPACITY, own.capacity(), settings.capacity());
    refuseOther(Setting.GAMMA, own.gamma(), settings.gamma());
    refuseOther(Setting.N_STEP, own.nStep(), settings.nStep());
    if (parts.learnFrom() == null) { // Which may have changed it.
      refuseOther(Setting.ALPHA, own.alpha(), alpha());
    }
    if (!episodesGoOn) {
      own.endEpisodes();
    }
    if (version > 1) {
      demonstrations = in.readBoolean() ? load(in) : null;
      savedMix = in.readNBytes(in.readInt());
    }
  }

  private ReplayBuffer load(DataInputStream in) throws IOException {
    var loader = ReplayBuffer.loader();
    if (hindsight != null) {
      loader.hindsight(hindsight);
    }
    if (settings.storage() == Settings.Storage.DISK) {
      loader.onDisk(parts.scratch());
    }
    return owned(loader.readFrom(in));
  }

  private static void refuseOther(Setting setting, Number saved, Number given) {
    if (!saved.equals(given)) {
      throw Setup.contradiction(setting, saved, given);
    }
  }
}
