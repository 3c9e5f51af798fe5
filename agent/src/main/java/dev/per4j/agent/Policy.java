package dev.per4j.agent;

import dev.per4j.agent.internal.export.OnnxPolicy;
import dev.per4j.gym.Environment;
import dev.per4j.internal.Checks;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A trained network's greedy policy. It is immutable, and any number of threads may call it at
 * once. It takes raw observations, and scales them as training did.
 */
public final class Policy {
  private final QFunction prototype;
  // Callers share the parameters, and borrow the scratch memory of a pass.
  private final Queue<QFunction> idle = new ConcurrentLinkedQueue<>();
  private final Semaphore passes = new Semaphore(2 * Runtime.getRuntime().availableProcessors());

  Policy(QFunction prototype) {
    this.prototype = prototype;
  }

  /**
   * Loads a saved model. Nothing in the file can reach Java deserialization.
   *
   * @throws IOException if the file is damaged, or names a class that is no part of a network
   */
  public static Policy load(Path file) throws IOException {
    return new Policy(ModelFile.read(file, false, ModelFile::function));
  }

  /** Loads a saved model from a stream, such as a resource. The caller closes the stream. */
  public static Policy load(InputStream in) throws IOException {
    return new Policy(ModelFile.read(in, false, ModelFile::function));
  }

  /**
   * Saves the model atomically, in a file that DL4J's {@code ModelSerializer} opens too. There the
   * scaling and a dueling head are layers, so that it maps raw observations to action values.
   */
  public void save(Path file) throws IOException {
    ModelFile.write(prototype, file, false);
  }

  /**
   * Writes the policy atomically as an ONNX model, which runs without DL4J. Its input {@code
   * observations} takes rows of raw floats or of frame stacks, and its output {@code values} is
   * what {@link #actionValues} gives for them.
   *
   * @throws IllegalArgumentException if the network has a layer that cannot be exported
   */
  public void exportOnnx(Path file) throws IOException {
    Scaling scaling = task().scaling();
    var model = new OnnxPolicy(task().observation());
    if (scaling.size() > 0) {
      model.scaleInputs(scaling.centers(), scaling.scales());
    }
    model.addLayers(prototype.network());
    if (prototype.head.dueling()) {
      model.addDuelingHead(task().actions());
    }
    model.scaleValues(scaling.valueScale());
    model.write(file, task().actions());
  }

  /** Returns what the policy sees and does. */
  public Task task() {
    return prototype.task();
  }

  /** Returns the action of the highest value. */
  public int act(float[] observation) {
    return act(observation, null);
  }

  /** Returns the legal action of the highest value; null means that all are legal. */
  public int act(float[] observation, boolean @Nullable [] legal) {
    return borrow(function -> function.loadOne(observation).act(legal));
  }

  /** Returns the action of the highest value for a {@link FrameStack}. */
  public int act(byte[] frames) {
    return act(frames, null);
  }

  /** Returns the legal action of the highest value for a {@link FrameStack}. */
  public int act(byte[] frames, boolean @Nullable [] legal) {
    return borrow(function -> function.loadOne(frames).act(legal));
  }

  /** Returns the action values of one or more observations, flat and row-major. */
  public float[] actionValues(float[] observations) {
    return borrow(function -> function.valuesOf(observations));
  }

  /** Returns the action values of one or more frame stacks, flat and row-major. */
  public float[] actionValues(byte[] frames) {
    return borrow(function -> function.valuesOf(frames));
  }

  /** Plays one episode of at most {@code maxSteps} steps. */
  public Episode play(Environment environment, long seed, int maxSteps) {
    var player = new Player(environment, task(), maxSteps);
    QFunction function = take();
    try {
      return player.playGreedily(function, seed);
    } finally {
      idle.add(function);
    }
  }

  /**
   * Returns the returns of episodes with the seeds {@code firstSeed}, {@code firstSeed + 1} and so
   * on. Training uses only negative seeds. An environment without a time limit gets one of 10,000
   * steps.
   */
  public DoubleSummaryStatistics evaluate(Environment environment, int episodes, long firstSeed) {
    return evaluate(environment, episodes, firstSeed, 0);
  }

  /** Evaluates with episodes cut at {@code maxSteps}, or at the time limit if that is 0. */
  public DoubleSummaryStatistics evaluate(
      Environment environment, int episodes, long firstSeed, int maxSteps) {
    Checks.atLeast("episodes", episodes, 1);
    int limit = maxSteps == 0 ? Actor.timeLimit(environment) : maxSteps;
    var returns = new DoubleSummaryStatistics();
    for (int i = 0; i < episodes; i++) {
      returns.accept(play(environment, firstSeed + i, limit).totalReward());
    }
    return returns;
  }

  <T> T borrow(Function<QFunction, T> use) {
    passes.acquireUninterruptibly();
    try {
      QFunction function = take();
      try {
        return use.apply(function);
      } finally {
        idle.add(function);
      }
    } finally {
      passes.release();
    }
  }

  private QFunction take() {
    QFunction function = idle.poll();
    return function != null
        ? function
        : prototype.on(prototype.network().withParameters(prototype.network().parameters()));
  }
}
