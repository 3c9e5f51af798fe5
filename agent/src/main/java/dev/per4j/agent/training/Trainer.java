package dev.per4j.agent.training;

import dev.per4j.agent.DivergenceException;
import dev.per4j.agent.Dqn;
import dev.per4j.agent.Policy;
import dev.per4j.agent.apex.ActorTeam;
import dev.per4j.gym.Environment;
import dev.per4j.internal.Checks;
import dev.per4j.replay.ReplayBuffer;
import dev.per4j.replay.ReplaySink;
import dev.per4j.replay.ReplaySource;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.deeplearning4j.nn.api.Model;
import org.jspecify.annotations.Nullable;

/**
 * Trains a DQN on an environment until it is solved or out of steps. Given a folder, it writes CSV
 * files, checkpoints and the model there, and goes on with the run that the folder holds. Close it
 * to free the environments and the folder.
 */
public final class Trainer implements AutoCloseable {
  private final Resources resources;
  private final Loop loop;
  private boolean begun;
  private volatile boolean closed;

  private Trainer(Loop loop, Resources resources) {
    this.loop = loop;
    this.resources = resources;
  }

  /**
   * Starts a trainer. It calls the supplier for each environment that it needs, and closes them.
   */
  public static Builder builder(Supplier<? extends Environment> environments) {
    return new Builder(environments);
  }

  /**
   * Returns the settings of the run in a folder, or nothing if it holds none.
   *
   * @throws SettingException if one that cannot change was edited in settings.json
   */
  public static Optional<Settings> savedSettings(Path folder) throws IOException {
    return new RunFolder(folder).settingsToGoOnWith();
  }

  /**
   * Trains, once. If an environment or a listener fails, the run and its model are saved before the
   * exception is passed on.
   *
   * @throws DivergenceException if values become infinite or NaN; the last checkpoint stays
   * @throws IllegalStateException if nothing can be sampled, or the trainer has run or is closed
   */
  public Result run() throws IOException {
    if (closed) {
      throw new IllegalStateException("the trainer is closed");
    } else if (begun) {
      throw new IllegalStateException("a trainer runs once; build another to go on");
    }
    begun = true;
    return loop.runToItsEnd();
  }

  /**
   * Makes {@link #run} save and return after the present step or update, as an interrupt does.
   * Thread-safe.
   */
  public void stop() {
    loop.stop();
  }

  /**
   * Returns whether the run was told to stop or the JVM is ending, which waits for {@link #close}.
   */
  public boolean isStopping() {
    return loop.isStopping();
  }

  /** Returns the agent that is trained. */
  public Dqn agent() {
    return loop.run.agent;
  }

  /** Returns the model that the run would keep if it ended now. */
  public Policy policy() {
    return loop.policy();
  }

  /** Returns the run's settings, in which none is left open. */
  public Settings settings() {
    return loop.run.settings;
  }

  /** Returns the environment steps so far, which for a resumed run are not 0 at the start. */
  public long steps() {
    return loop.run.step();
  }

  /** Closes the environments and frees the folder. A JVM that is ending waits for this. */
  @Override
  public void close() throws IOException {
    closed = true;
    resources.close();
  }

  /** What a trainer is made of. */
  public static final class Builder {
    /** The limit of {@link #actors}. */
    public static final int MOST_ACTORS = 1024;

    private final Supplier<? extends Environment> environments;
    private final List<RunListener> listeners = new ArrayList<>();
    private final Map<String, @Nullable Object> notes = new LinkedHashMap<>();
    private Settings settings = Settings.builder().build();
    private @Nullable Model network;
    private @Nullable Path start;
    private @Nullable Path prefill;
    private @Nullable Path demonstrations;
    private @Nullable RunFolder folder;
    private Duration interval = Checkpointer.DEFAULT_INTERVAL;
    private @Nullable Function<ReplayBuffer, ? extends ReplaySource> learnFrom;
    private int actors;
    private @Nullable Shards shards;

    private Builder(Supplier<? extends Environment> environments) {
      this.environments = environments;
    }

    /** The run's settings. Those that are not set have their defaults, or a resumed run's. */
    public Builder settings(Settings settings) {
      this.settings = settings;
      return this;
    }

    /** A network of your own to train in place, with its own updater. */
    public Builder network(Model network) {
      this.network = network;
      return this;
    }

    /** A saved model to train further, with its layers, head and scaling, at the run's rate. */
    public Builder from(Path model) {
      this.start = model;
      return this;
    }

    /** An .npz or CSV file whose steps a new run's buffer starts with. */
    public Builder prefill(Path steps) {
      this.prefill = steps;
      return this;
    }

    /** An .npz or CSV file whose steps fill a fixed share of every batch. Checkpoints keep them. */
    public Builder demonstrations(Path steps) {
      this.demonstrations = steps;
      return this;
    }

    /**
     * Where the run keeps its files. If the folder holds a run, that run goes on, and its settings
     * (but for the steps), its spaces and its network's configuration must be the given ones.
     */
    public Builder folder(Path folder) {
      this.folder = new RunFolder(folder);
      return this;
    }

    /** Texts, numbers, lists and maps to record among the folder's {@link RunFolder#notes}. */
    public Builder notes(Map<String, ? extends @Nullable Object> notes) {
      this.notes.putAll(notes);
      return this;
    }

    /** The least time between checkpoints; by default three seconds. */
    public Builder checkpointInterval(Duration interval) {
      this.interval = interval;
      return this;
    }

    /** Adds a listener. */
    public Builder listener(RunListener listener) {
      listeners.add(listener);
      return this;
    }

    /**
     * Learns from something else than the trainer's buffer alone, such as a mix of it with
     * demonstrations. The function is given that buffer, new or resumed. Give a resumed run the
     * same other sources again: of a mix, checkpoints keep their priorities but not their rows.
     */
    public Builder learnFrom(Function<ReplayBuffer, ? extends ReplaySource> source) {
      this.learnFrom = source;
      return this;
    }

    /**
     * Leaves the environments to that many threads, as Ape-X does; by default to none. Each has its
     * own share of random actions, and the threads' timing makes each run different.
     */
    public Builder actors(int threads) {
      this.actors = (int) Checks.between("actors", threads, 0, MOST_ACTORS);
      return this;
    }

    /** Keeps the transitions in other processes, which actors anywhere can feed. */
    public Builder shards(Shards shards) {
      this.shards = shards;
      return this;
    }

    private Parts parts(Resources resources, BooleanSupplier stopping) {
      if (shards != null && (learnFrom != null || prefill != null || demonstrations != null)) {
        throw new IllegalArgumentException("a run on shards has no buffer to fill or to mix");
      } else if ((network != null && start != null)
          || (learnFrom != null && demonstrations != null)) {
        throw new IllegalArgumentException(
            "network excludes from, and learnFrom excludes demonstrations");
      }
      Path scratch = folder != null ? folder.path() : FileUtils.getTempDirectory().toPath();
      return new Parts(
          environments,
          network,
          start,
          prefill,
          demonstrations,
          scratch,
          learnFrom,
          actors,
          shards,
          new LinkedHashMap<>(notes),
          resources,
          stopping);
    }

    /**
     * Makes the environments, the agent and the buffer, and reads the folder's checkpoint.
     *
     * @throws IllegalArgumentException if DQN cannot learn the environment, the network does not
     *     fit it, or any of them or the settings contradict the folder's run
     * @throws IOException if the folder is in use or its files are damaged
     */
    public Trainer build() throws IOException {
      var resources = new Resources();
      try {
        var loop = new Loop(settings, stop -> parts(resources, stop), folder, interval, listeners);
        return new Trainer(loop, resources);
      } catch (Throwable e) {
        IOUtils.closeQuietly(resources, e::addSuppressed);
        throw e;
      }
    }

    /**
     * Runs only the {@link #actors}, for a trainer elsewhere that has these settings, until their
     * sinks take no more or one fails.
     *
     * @param first the first one's number; the higher, the less it explores
     * @param total how many actors the whole job has
     */
    public void act(Callable<ReplaySink> sinks, int first, int total)
        throws IOException, InterruptedException {
      Checks.atLeast("actors", actors, 1);
      try (var resources = new Resources()) {
        Parts parts = parts(resources, () -> false);
        Environment sample = parts.environments(1).get(0);
        var setup = new Setup(Defaults.complete(settings, sample, parts), sample, parts, null);
        var seeds = new SplittableRandom(settings.seed());
        try (ActorTeam team =
            setup.newTeam(setup.newAgent(seeds), first, total, seeds.nextLong())) {
          team.start(sinks);
          team.await();
        }
      }
    }
  }
}
